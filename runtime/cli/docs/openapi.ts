// An OpenAPI 3.1 document, from the routes' paths and patterns and from what their bodies are known to give.

import { STATUS_CODES } from "node:http";
import { lastOf } from "../../analysis/check/results.ts";
import { isFunction, runs } from "../../analysis/graph/graph.ts";
import type { ProgramAnalysis } from "../../analysis/program/analysis.ts";
import { isCall } from "../../analysis/program/calls.ts";
import { BOOL, DEC, HTML, LIST, MAP, NULL, NUM, RESPONSE, STR } from "../../analysis/program/kinds.ts";
import { routesOf, type WholeRoute } from "../../analysis/resolve/routes.ts";
import { resolved, SchemaWriter } from "../../mcp/schema.ts";
import { walk } from "../../syntax/walk.ts";
import { writeJson } from "../../values/json-write.ts";
import type { Field, Type } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";
import { plainField, RequestTypes } from "./request-types.ts";

const ANY_METHODS = ["get", "post", "put", "patch", "delete"];
const PLACES = { query: "query", headers: "header", cookies: "cookie" };
const JSON_KINDS = MAP | LIST | NUM | DEC | BOOL;

/** A schema is a Quillo value, in which a large map is no plain object. */
const plain = (schema: Value) => JSON.parse(writeJson(schema) as string);

const fieldsOf = (type: Type | undefined): readonly Field[] => {
  const record = type && resolved(type);
  return record?.kind === "shape" ? record.fields : [];
};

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

  constructor(private readonly analysis: ProgramAnalysis) {
    this.types = new RequestTypes(analysis);
  }

  write(title: string): object {
    const { names } = this.analysis;
    const paths: Record<string, Record<string, object>> = {};
    // OpenAPI takes `/a/{x}` and `/a/{y}` for one path, so the first spelling serves for both.
    const spellings = new Map<string, WholeRoute["pieces"]>();
    for (const whole of routesOf(names)) {
      const shape = whole.pieces
        .map((piece) => (piece.kind === "pathText" ? encodeURIComponent(piece.text) : "{}"))
        .join("/");
      const spelling = spellings.get(shape) ?? whole.pieces;
      spellings.set(shape, spelling);
      const path = `/${spelling.map((piece) => (piece.kind === "pathText" ? encodeURI(piece.text) : `{${piece.name}}`)).join("/")}`;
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

  private operation(whole: WholeRoute, spelling: WholeRoute["pieces"]): object {
    const { route, groups, pieces } = whole;
    const entries = [
      ...(route.query?.entries ?? []).map((entry) => ({ ...entry, keys: ["query", ...entry.keys] })),
      ...[...groups, route].flatMap(({ request }) => request?.entries ?? []),
    ];
    const parts = new Map(this.types.ofEntries(entries).map(({ name, type }) => [name, type]));
    const inPath = spelling.flatMap((named, index) => {
      const piece = pieces[index];
      return named.kind === "pathText"
        ? []
        : plainField(named.name, { kind: piece.kind === "pathParam" ? piece.type : "str" });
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

  private responses({ route: { handler } }: WholeRoute, hasPatterns: boolean): object {
    const { analysis } = this;
    const kinds = analysis.resultKinds(handler);
    const responses: Record<string, object> = {};
    const add = (status: number, content?: object) => {
      responses[status] ??= { description: STATUS_CODES[status] ?? `Status ${status}`, content };
    };
    const declared = this.declaredResult(handler.body);
    const isUnknown = kinds & HTML && kinds & MAP;
    const isData =
      declared && !["str", "html", "literal", "response", "null", "bytes"].includes(resolved(declared).kind);
    if (isData) add(200, { "application/json": { schema: plain(this.output.of(declared)) } });
    else if (isUnknown) add(200);
    else if (kinds & (JSON_KINDS | HTML | STR)) {
      const types = [
        kinds & JSON_KINDS && "application/json",
        kinds & HTML && "text/html",
        kinds & STR && "text/plain",
      ];
      add(200, Object.fromEntries(types.filter(Boolean).map((type) => [type, {}])));
    }
    if (kinds & NULL && !isUnknown && !isData) add(204);
    if (hasPatterns) add(400);
    for (const code of analysis.graph.reachedFrom([handler], (edge) => runs(edge) || edge.label === "middleware"))
      if (isFunction(code))
        walk(code.body, (node) => {
          if (node.kind === "reply") add(node.status);
        });
    if (kinds & RESPONSE || Object.keys(responses).length === 0)
      responses.default = { description: "A response that the route makes itself" };
    return responses;
  }

  /** The type of a body that ends by building a record, or by calling a function with a declared result. */
  private declaredResult(body: Parameters<typeof lastOf>[0]): Type | null {
    const last = lastOf(body);
    const value = last.kind === "try" ? last.value : last;
    const call = isCall(value) ? this.analysis.callOf(value) : null;
    if (call?.callee.kind === "type") return this.types.named(call.name);
    const result = call?.callee.kind === "function" ? call.callee.fn.result : null;
    return result && this.types.read(result);
  }
}

export const describeAsOpenApi = (analysis: ProgramAnalysis, title: string): string =>
  `${JSON.stringify(new Document(analysis).write(title), null, 2)}\n`;
