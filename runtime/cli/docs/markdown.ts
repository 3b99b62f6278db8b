import type { Names } from "../../analysis/resolve/names.ts";
import { routesOf } from "../../analysis/resolve/routes.ts";
import { functionHeading } from "../../language-service/describe.ts";
import type { FunctionNode, Span } from "../../syntax/ast.ts";

function entry(name: string, code: string, doc: string | null, more = ""): string {
  const marks = "`".repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return [`### \`${name}\``, `${marks}text\n${code}\n${marks}`, doc, more].filter(Boolean).join("\n\n");
}

function describeFunction(fn: FunctionNode, written: (at: Span) => string): string {
  const params = fn.params.flatMap(({ name, doc }) => (doc ? `- \`${name}\`: ${doc.replaceAll("\n", " ")}` : []));
  return entry(fn.name ?? "", functionHeading(fn, written), fn.doc, params.join("\n"));
}

/** A program's routes, tools, types and public functions, each with its `///` lines. */
export function describeAsMarkdown(names: Names, title: string): string {
  const written = (at: Span) => names.textAt(at);
  const functions = names.files
    .flatMap(({ body }) => body.filter((node) => node.kind === "function"))
    .filter(({ name, visibility }) => name !== null && visibility === "public");
  const functionEntry = (fn: FunctionNode) => describeFunction(fn, written);
  const offeredAs = (kind: string) => functions.filter(({ mcp }) => mcp?.kind === kind).map(functionEntry);
  const plain = functions.filter(({ mcp }) => !mcp);
  const sections = {
    Routes: routesOf(names).map(({ route, groups, path }) => {
      const patterns = [...groups, route].flatMap(({ request }) => (request ? written(request.at) : []));
      const head = [
        `route ${route.method} ${path}`,
        ...(route.query ? [`? ${written(route.query.at)}`] : []),
        ...patterns,
      ];
      const middleware = groups.flatMap((group) => group.middleware).map(({ at }) => `\`${written(at)}\``);
      return entry(
        `${route.method} ${path}`,
        head.join(" "),
        route.doc,
        middleware.length > 0 ? `Middleware: ${middleware.join(", ")}.` : "",
      );
    }),
    Tools: offeredAs("tool"),
    Resources: offeredAs("resource"),
    Prompts: offeredAs("prompt"),
    Types: [...names.types.values()].map(({ name, at, doc }) => entry(name, written(at), doc)),
    Functions: plain.filter(({ form }) => form === "fn").map(functionEntry),
    "Views and components": plain.filter(({ form }) => form !== "fn").map(functionEntry),
  };
  const body = Object.entries(sections).flatMap(([heading, entries]) =>
    entries.length > 0 ? [`## ${heading}`, ...entries] : [],
  );
  return `${[`# ${title}`, names.loaded.main.doc, ...body].filter(Boolean).join("\n\n")}\n`;
}
