// An OpenAPI 3.1 document, from the routes' paths and patterns and from what their bodies are known to give.

import { STATUS_CODES } from "node:http";
import type { Typer } from "../../analysis/check/typer.ts";
import { routesOf, type WholeRoute } from "../../analysis/resolve/routes.ts";
import { getOrAdd } from "../../context/maps.ts";
import { fieldsOf, plainField, SchemaWriter } from "../../mcp/schema.ts";
import { writeJson } from "../../values/json-write.ts";
import type { Field, Type } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import { RequestTypes } from "./request-types.ts";
import { type Answer, answersOf } from "./responses.ts";

const ANY_METHODS = ["get", "post", "put", "patch", "delete"];
const PLACES = { query: "query", headers: "header", cookies: "cookie" };

/** A schema is a Quillo value, in which a large map is no plain object. */
const plain = (schema: Value) => JSON.parse(writeJson(schema) as string);

/** A component's name has only ASCII letters and digits. A record's schema in a result is not that in a request. */
const componentName = (name: string, suffix: string) =>
  name.replace(/\W/gu, (letter) => `-${letter.codePointAt(0)}-`) + suffix;

class Document {
  private readonly types: RequestTypes;
  private readonly input = new SchemaWriter("input", (name) => `#/components/schemas/${componentName(name, "")}`);
  private readonly output = new SchemaWriter(
    "output",
    (name) => `#/components/schemas/${componentName(name, ".result")}`,
  );

  constructor(private readonly typer: Typer) {
    this.types = new RequestTypes(typer.analysis);
  }

  write(title: string): object {
    const { names } = this.typer.analysis;
    const paths: Record<string, Record<string, object>> = {};
    // OpenAPI takes `/a/{x}` and `/a/{y}` for one path, so the first spelling serves for both.
    const spellings = new Map<string, WholeRoute["segments"]>();
    for (const whole of routesOf(names)) {
      const shape = whole.segments
        .map((segment) => (segment.kind === "pathText" ? encodeURIComponent(segment.text) : "{}"))
        .join("/");
      const spelling = getOrAdd(spellings, shape, () => whole.segments);
      const path = `/${spelling.map((segment) => (segment.kind === "pathText" ? encodeURI(segment.text) : `{${segment.name}}`)).join("/")}`;
      const { method } = whole.route;
      paths[path] ??= {};
      for (const one of method === "ANY" ? ANY_METHODS : [method.toLowerCase()])
        paths[path][one] ??= this.operation(whole, spelling);
    }
    const components = (writer: SchemaWriter, suffix: string) =>
      [...writer.definitions].map(([name, schema]) => [componentName(name, suffix), plain(schema)]);
    const schemas = Object.fromEntries([...components(this.input, ""), ...components(this.output, ".result")]);
    return {
      openapi: "3.1.0",
      info: { title, version: "0.0.0", description: names.loaded.main.doc ?? undefined },
      paths,
      components: { schemas },
    };
  }

  private parameters(place: string, fields: readonly Field[]): object[] {
    return fields.map((field) => ({
      name: field.name,
      in: place,
      required: this.input.isRequired(field),
      schema: plain(this.input.property(field)),
    }));
  }

  private operation(whole: WholeRoute, spelling: WholeRoute["segments"]): object {
    const { route, groups, segments } = whole;
    const entries = [
      ...(route.query?.entries ?? []).map((entry) => ({ ...entry, keys: ["query", ...entry.keys] })),
      ...[...groups, route].flatMap(({ request }) => request?.entries ?? []),
    ];
    const parts = new Map(this.types.ofEntries(entries).map(({ name, type }) => [name, type]));
    const inPath = spelling.flatMap((named, index) => {
      const segment = segments[index];
      return named.kind === "pathText"
        ? []
        : plainField(named.name, { kind: segment.kind === "pathParam" ? segment.type : "str" });
    });
    const parameters = [
      ...this.parameters("path", inPath),
      ...Object.entries(PLACES).flatMap(([part, place]) => this.parameters(place, fieldsOf(parts.get(part)))),
    ];
    const [summary, ...description] = route.doc?.split("\n\n") ?? [];
    return {
      summary: summary?.replaceAll("\n", " "),
      description: description.join("\n\n") || undefined,
      parameters: parameters.length > 0 ? parameters : undefined,
      requestBody: this.requestBody(parts),
      responses: this.responses(whole, entries.length > 0),
    };
  }

  private requestBody(parts: ReadonlyMap<string, Type>): object | undefined {
    const [json, form, files] = ["json", "form", "files"].map((part) => parts.get(part));
    const body = (type: string, schema: object) => ({ required: true, content: { [type]: { schema } } });
    if (json) return body("application/json", plain(this.input.of(json)));
    if (!files) return form && body("application/x-www-form-urlencoded", plain(this.input.of(form)));
    const schema = plain(
      this.input.of({ kind: "shape", fields: [...fieldsOf(form), ...fieldsOf(files)], isOpen: true }),
    );
    const file = { type: "string", contentMediaType: "application/octet-stream" };
    for (const { name, type } of fieldsOf(files))
      schema.properties[name] = type.kind === "list" ? { type: "array", items: file } : file;
    return body("multipart/form-data", schema);
  }

  private responses({ route }: WholeRoute, hasPatterns: boolean): object {
    const answers = answersOf(this.typer, this.types, route.handler);
    if (hasPatterns) answers.push({ status: 400 });
    const statuses = new Set(answers.length > 0 ? answers.map(({ status }) => status) : ["default" as const]);
    return Object.fromEntries(
      [...statuses].map((status) => [
        status,
        {
          description:
            status === "default"
              ? "A response that the route makes itself"
              : (STATUS_CODES[status] ?? `Status ${status}`),
          content: this.content(answers.filter((answer) => answer.status === status)),
        },
      ]),
    );
  }

  /** A media type has a schema only if that of each of its answers is known. */
  private content(answers: readonly Answer[]): object | undefined {
    const mediaTypes = new Set(answers.flatMap(({ mediaType }) => mediaType ?? []));
    const entryOf = (mediaType: string) => {
      const types = answers.filter((answer) => answer.mediaType === mediaType).map(({ type }) => type);
      if (!types.every((type) => type !== undefined)) return {};
      const schemas = [...new Set(types.map((type) => writeJson(this.output.of(type)) as string))];
      const anyOf = schemas.map((schema) => JSON.parse(schema));
      return { schema: anyOf.length === 1 ? anyOf[0] : { anyOf } };
    };
    return mediaTypes.size > 0 ? Object.fromEntries([...mediaTypes].map((one) => [one, entryOf(one)])) : undefined;
  }
}

export const describeAsOpenApi = (typer: Typer, title: string): string =>
  `${JSON.stringify(new Document(typer).write(title), null, 2)}\n`;
