// Prints sequences: statements, and the bracketed items of lists, maps, parameters and arguments.

import type { Block, Call, Expr, MethodCall, Node } from "../syntax/ast.ts";
import { danglingComments } from "./comments.ts";
import {
  breakParent,
  conditionalGroup,
  type Doc,
  fill,
  group,
  hardline,
  ifBreak,
  indent,
  join,
  line,
  type Printer,
  softline,
  willBreak,
} from "./documents.ts";

/** One to a line. An empty line between two is kept. */
export const printLines = (p: Printer, parent: Node, nodes: readonly Node[]): Doc[] =>
  nodes.map((node, index) => [
    index === 0 ? "" : [hardline, p.written.startsParagraph(node) ? hardline : ""],
    p.print(node, parent),
  ]);

/**
 * The result is not a Prettier group, so that all the blocks of one `if` break together. A block that was on one line
 * may stay there.
 */
export function printBraced(p: Printer, owner: Node, nodes: readonly Node[], ending = ""): Doc {
  const inside = [...printLines(p, owner, nodes), ...danglingComments(p.written, owner)];
  if (inside.length === 0) return `{${ending}}`;
  const mayBeOneLine = owner.kind === "block" && p.written.isOneLine(owner.at);
  return ["{", indent([line, ending === "" ? inside : [inside, ending]]), line, "}", mayBeOneLine ? "" : breakParent];
}

/** Where a value is expected, `{}` and `{ name }` are maps, so a block that looks like one keeps its `;`. */
export function printBlock(p: Printer, block: Block, parent: Node): Doc {
  const isAfterArrow = p.written.follows(block, "=>");
  const isBody =
    ["if", "while", "for", "function", "route", "test"].includes(parent.kind) &&
    !isAfterArrow &&
    !p.written.follows(block, "=") &&
    !p.written.follows(block, "(");
  const [only, second] = block.body;
  const looksLikeMap = !only || (!second && only.kind === "name" && !isAfterArrow);
  return printBraced(p, block, block.body, looksLikeMap && !isBody ? ";" : "");
}

const SHORT_ITEM = 12;

const isShortLiteral = ({ kind, at }: Node) =>
  kind === "int" || kind === "float" || kind === "dec" || (kind === "string" && at.end - at.start <= SHORT_ITEM);

/** All on one line, or one item to a line. A line break after a list's or a map's opening bracket asks for the second. */
export function printItems(
  p: Printer,
  owner: Node,
  brackets: "()" | "[]" | "{}",
  nodes: readonly Node[],
  docs = nodes.map((node) => p.print(node, owner)),
): Doc {
  const { written } = p;
  const [open, close] = brackets;
  const edge = open === "{" ? line : softline;
  if (nodes.length === 0) {
    const comments = danglingComments(written, owner);
    return comments.length === 0 ? brackets : group([open, indent([edge, comments]), edge, close]);
  }
  const separator = (node: Node) => (written.startsParagraph(node) ? [line, softline] : line);
  const last = docs.length - 1;
  const isPacked = owner.kind === "list" && nodes.every((node) => isShortLiteral(node) && !written.hasComments(node));
  const items = isPacked
    ? fill(
        docs.flatMap((doc, index) =>
          index < last
            ? [
                [doc, ","],
                written.breaksAt(nodes[index].at.end + 1) && written.breaksAt(owner.at.start + 1) ? hardline : line,
              ]
            : [doc],
        ),
      )
    : docs.map((doc, index) => (index === 0 ? doc : [",", separator(nodes[index]), doc]));
  const shouldBreak = open !== "(" && written.breaksAt(owner.at.start + 1);
  return group([open, indent([edge, items, ifBreak(",")]), edge, close], { shouldBreak });
}

/** Whether it opens with a bracket, and so can begin on the line of what comes before it. */
export const opensBracket = (node: Expr): boolean =>
  node.kind === "block" ||
  node.kind === "match" ||
  (node.kind === "map" && node.entries.length > 0) ||
  (node.kind === "list" && node.items.length > 0);

/** `f({` may open on the line of the call around it, but not an `f(` whose arguments are below. */
const isHuggingCall = ({ written }: Printer, node: Expr) =>
  (node.kind === "call" || node.kind === "method") && node.args.length > 0 && !written.opensLine(node.args[0]);

/** A last argument that is a lambda or has brackets of its own breaks alone, as in `each(xs, x => {`. */
export function printArguments(p: Printer, call: Call | MethodCall): Doc {
  const { written } = p;
  const { args } = call;
  const docs = args.map((arg) => p.print(arg, call));
  const oneToALine = printItems(p, call, "()", args, docs);
  const last = args.at(-1);
  if (!last || args.some((arg) => written.hasComments(arg))) return oneToALine;

  // A template's later lines cannot be moved, so its first stays where the author lined it up with them.
  const template = args.find((arg) => arg.kind === "template" && !written.isOneLine(arg.at));
  const opener = call.kind === "call" ? call.callee.at.end : call.name.at.end;
  if (template)
    return written.isOneLine({ start: opener, end: template.at.start }) ? ["(", join(", ", docs), ")"] : oneToALine;

  const [head, tail] = [docs.slice(0, -1), docs[docs.length - 1]];
  const isTall = willBreak(tail);
  const isLambda = last.kind === "function";
  const hugs = isLambda || opensBracket(last) || (isTall && (last.kind === "element" || isHuggingCall(p, last)));
  if (!hugs || head.some(willBreak) || (!isLambda && !isTall && args.at(-2)?.kind === last.kind)) return oneToALine;
  const closesApart = isLambda && !opensBracket(last.body);
  const opened = closesApart
    ? ["(", join(", ", [...head, group([broken(tail), softline], { shouldBreak: true })]), ")"]
    : ["(", join(", ", [...head, broken(tail)]), ")"];
  return isTall
    ? [breakParent, conditionalGroup([opened, oneToALine])]
    : conditionalGroup([["(", join(", ", docs), ")"], opened, group(oneToALine, { shouldBreak: true })]);
}

/** The document with its last group broken: a map's braces, or the body of a lambda. */
function broken(doc: Doc): Doc {
  if (Array.isArray(doc)) return doc.length === 0 ? doc : [...doc.slice(0, -1), broken(doc[doc.length - 1])];
  return typeof doc !== "string" && doc.type === "group" && !doc.expandedStates ? { ...doc, break: true } : doc;
}
