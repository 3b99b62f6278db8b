// Prints functions, routes and other declarations that have a head and then a value or a body.

import type { EffectName, Expr, FunctionNode, Group, Node, Route, Use } from "../syntax/ast.ts";
import { writtenStage } from "../syntax/comments.ts";
import {
  type Doc,
  doubleQuoted,
  fill,
  group,
  INDENT,
  indent,
  indentIfBreak,
  join,
  line,
  oneLine,
  type Printer,
  render,
  WIDTH,
  willBreak,
} from "./documents.ts";
import { opensBracket, printBraced, printItems } from "./lists.ts";

/**
 * What follows `=` or `=>`. A value that does not fit moves to the next line if it fits there whole. Otherwise a variable's
 * value starts where it is and breaks inside, and a body starts below, unless its first line only opens brackets.
 */
export function printValue(p: Printer, value: Expr, owner: Node): Doc {
  const { written } = p;
  const doc = p.print(value, owner);
  const [beside, below] = [[" ", doc], group(indent([line, doc]))];
  if (value.kind === "element" || written.comments.leading.get(value)?.some(({ endsLine }) => endsLine)) return below;
  if (value.kind === "template" && !written.isOneLine(value.at)) return written.opensLine(value) ? below : beside;

  const isLambda = owner.kind === "function" && owner.form === "lambda";
  const isBody = owner.kind === "function" || owner.kind === "route" || owner.kind === "for";
  if (opensBracket(value) && (isLambda || !isBody || willBreak(doc))) return beside;
  const room = WIDTH - written.indentOf(owner) - INDENT;
  if (isLambda || ((oneLine(doc)?.length ?? WIDTH) <= room && value.kind !== "function")) return below;
  if (isBody && !opensBracket(value)) {
    const [firstLine] = willBreak(doc) ? render(doc, room).split("\n", 1) : [""];
    const isCall = value.kind === "call" || value.kind === "method" || value.kind === "try";
    return isCall && /[{[]$|`/.test(firstLine) && written.columnBefore(value) + 1 + firstLine.length <= WIDTH
      ? beside
      : below;
  }
  if (value.kind === "string" || value.kind === "template") return beside;
  const id = Symbol("value");
  return [group(indent(line), { id }), indentIfBreak(doc, { groupId: id })];
}

const printEffects = (effects: readonly EffectName[] | null) =>
  effects ? ` with ${effects.map(({ name }) => name).join(", ")}` : "";

const printBody = (p: Printer, body: Expr, owner: Node): Doc =>
  body.kind === "block" && !p.written.follows(body, "=") && !p.written.follows(body, "(")
    ? [" ", p.print(body, owner)]
    : [" =", printValue(p, body, owner)];

function printLambda(p: Printer, node: FunctionNode): Doc {
  const { params, result, body } = node;
  const isBare =
    params.length === 1 && !params[0].type && !params[0].fallback && !result && !p.written.hasComments(params[0]);
  const list = isBare ? params[0].name : printItems(p, node, "()", params);
  return [oneLine(list) ?? list, result ? [": ", p.print(result, node)] : "", " =>", printValue(p, body, node)];
}

export function printFunction(p: Printer, node: FunctionNode): Doc {
  if (node.form === "lambda") return printLambda(p, node);
  const { mcp, result, error } = node;
  const words = [
    printVisibility(p, node),
    node.server ? "server " : "",
    `${node.form} `,
    mcp ? (mcp.kind === "tool" ? "mcp " : `mcp ${mcp.kind} `) : "",
    mcp?.kind === "resource" ? `${doubleQuoted(p.written.text(mcp.uriAt))} ` : "",
    node.name ?? "",
  ];
  const params = printItems(p, node, "()", node.params);
  // In one group with the result, the parameters break before a record type there does.
  const opened =
    typeof params !== "string" &&
    "contents" in params &&
    node.params.length > 0 &&
    oneLine(result ? p.print(result, node) : "") !== null
      ? params.contents
      : params;
  const head = group([
    words,
    opened,
    result ? [" -> ", p.print(result, node)] : "",
    error ? [" ! ", p.print(error, node)] : "",
    printEffects(node.effects),
  ]);
  return [head, printBody(p, node.body, node)];
}

/** The tree does not tell a written `public` from none. */
export const printVisibility = ({ written }: Printer, { at }: Node): string => {
  const word = written.source.match(/(?:public|private)\b/y, at.start);
  return word && `${word} `;
};

export function printRoute(p: Printer, node: Route): Doc {
  const { method, path, query, request, handler } = node;
  // `/notes/{id}` is a common mistake for `/notes/:id`. Keep it as written, since the checker recognises it by its
  // spacing.
  const isInPath = request?.at.start === path.at.end && path.text.endsWith("/") && p.written.isOneLine(request.at);
  const patterns = isInPath
    ? p.written.text(request.at)
    : [query ? [" ? ", p.print(query, node)] : "", request ? [" ", p.print(request, node)] : ""];
  return [`route ${method} ${path.text}`, patterns, printEffects(handler.effects), printBody(p, handler.body, node)];
}

export function printGroup(p: Printer, node: Group): Doc {
  const middleware = group(indent(node.middleware.map((stage) => [line, "| ", p.print(writtenStage(stage), node)])));
  const request = node.request ? [" ", p.print(node.request, node)] : "";
  return [
    `routes ${node.path.text}`,
    middleware,
    request,
    printEffects(node.effects),
    " ",
    printBraced(p, node, node.members),
  ];
}

export function printUse(p: Printer, node: Use): Doc {
  const keywords = p.written.text({ start: node.at.start, end: node.pathAt.start }).replace(/\s+/g, " ");
  const head = keywords + doubleQuoted(p.written.text(node.pathAt));
  if (node.taken === null) return head;
  const names = node.taken.map((one, index, all) => [p.print(one, node), index < all.length - 1 ? "," : ""]);
  return [head, " use ", indent(fill(join(line, names)))];
}
