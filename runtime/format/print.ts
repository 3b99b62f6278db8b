// Turns a file's tree into a document, and that into text.

import type { Expr, If, Node, UnionType } from "../syntax/ast.ts";
import { scan } from "../syntax/lexer.ts";
import { operationIn, printOperations, printPostfix, printTernary } from "./chains.ts";
import { danglingComments, leadingComments, prolog, trailingComments } from "./comments.ts";
import { printFunction, printGroup, printRoute, printUse, printValue, printVisibility } from "./declarations.ts";
import {
  type Doc,
  doubleQuoted,
  group,
  hardline,
  indent,
  line,
  type Printer,
  render,
  softline,
  verbatim,
} from "./documents.ts";
import { printBlock, printBraced, printItems, printLines } from "./lists.ts";
import { printElement, printTemplate } from "./markup.ts";
import type { Written } from "./written.ts";

export function printFile(written: Written): string {
  const { file } = written;
  const p: Printer = { written, print: (node, parent, leading) => printInPlace(p, node, parent, leading) };
  const lines = [...printLines(p, file, file.body), ...danglingComments(written, file)];
  return lines.length === 0 ? "" : render([lines, hardline]);
}

function printInPlace(p: Printer, node: Node, parent: Node, leading?: "hoisted"): Doc {
  const { written } = p;
  const bare = printNode(p, node, parent);
  const hasBrackets = node.kind !== "param" && written.isParenthesised(node, parent) && keepsBrackets(p, node, parent);
  if (!written.hasComments(node)) return hasBrackets ? ["(", bare, ")"] : bare;
  const whole = [prolog(written, node), bare];
  const [before, after] = [leading ? "" : leadingComments(written, node), trailingComments(written, node)];
  // A line break directly after `return` would end it.
  if (hasBrackets && (parent.kind === "return" || parent.kind === "reply"))
    return group(["(", indent([softline, before, whole, after]), softline, ")"]);
  return [before, hasBrackets ? ["(", whole, ")"] : whole, after];
}

/**
 * Whether to keep the author's brackets. They are dropped only around a whole value or condition, where they mean
 * nothing.
 */
function keepsBrackets({ written }: Printer, node: Node, parent: Node): boolean {
  if (written.hasComments(node) || node.kind === "block" || node.kind === "map") return true;
  switch (parent.kind) {
    case "if":
    case "while":
    case "match":
      // In `if (a ?? return) {`, the block would become the value that is returned.
      return /\b(return|reply\s+\w+)$/.test(written.text(node.at));
    case "call":
    case "method":
      return !parent.args.includes(node as Expr);
    default:
      return !["let", "state", "return", "list", "entry", "element", "template"].includes(parent.kind);
  }
}

function printIf(p: Printer, node: If): Doc {
  const parts: Doc[] = [];
  for (let branch: If["whenFalse"] = node, parent = node; branch; ) {
    if (branch !== node) {
      const isBelow = p.written.comments.leading.has(branch) || p.written.comments.trailing.has(parent.whenTrue);
      parts.push(isBelow ? hardline : " ", leadingComments(p.written, branch), "else ");
    }
    if (branch.kind === "block") return group([parts, p.print(branch, parent, "hoisted")]);
    parts.push("if ", p.print(branch.condition, branch), " ", p.print(branch.whenTrue, branch));
    parent = branch;
    branch = branch.whenFalse;
  }
  return group(parts);
}

const printAlternatives = ([first, ...rest]: Doc[]): Doc =>
  group([first, indent(rest.map((doc) => [line, "| ", doc]))]);

function printUnion(p: Printer, node: UnionType): Doc {
  const question = node.options.find(({ at }) => p.written.text(at) === "?");
  const options = node.options.filter((option) => option !== question).map((option) => p.print(option, node));
  return [printAlternatives(options), question ? p.print(question, node) : ""];
}

/** The token that opens a node, as it is written. */
function firstToken({ written }: Printer, offset: number): string {
  return doubleQuoted(written.text(scan(written.source, offset)));
}

/** The switch has no default, so a new kind of node does not compile until it can be printed. */
function printNode(p: Printer, node: Node, parent: Node): Doc {
  const { written } = p;
  const print = (child: Node) => p.print(child, node);
  const after = (prefix: string, child: Node | null): Doc => (child ? [prefix, print(child)] : "");
  switch (node.kind) {
    case "let":
      return [printVisibility(p, node), "let ", print(node.pattern), " =", printValue(p, node.value, node)];
    case "state":
      return [firstToken(p, node.at.start) === "~" ? "~" : "state ", node.name, " =", printValue(p, node.value, node)];
    case "assign":
      return [print(node.target), " ", node.operator, printValue(p, node.value, node)];
    case "style":
      return after(node.global ? "style global " : "style ", node.value);
    case "typedef":
      return [
        `type ${node.name} =`,
        node.type.kind === "unionType" ? group(indent([line, print(node.type)])) : [" ", print(node.type)],
      ];
    case "use":
      return printUse(p, node);
    case "taken":
      return node.name === node.original ? node.name : `${node.original} as ${node.name}`;
    case "test":
      return ["test ", firstToken(p, node.at.start + "test".length), " ", print(node.handler.body)];
    case "route":
      return printRoute(p, node);
    case "group":
      return printGroup(p, node);
    case "function":
      return printFunction(p, node);
    case "param":
      return [node.name, after(": ", node.type), after(" = ", node.fallback)];
    case "block":
      return parent.kind === "if" && parent.condition !== node
        ? printBlock(p, node, parent)
        : group(printBlock(p, node, parent));
    case "if":
      return printIf(p, node);
    case "while":
      return ["while ", print(node.condition), " ", print(node.body)];
    case "for": {
      const hasArrow =
        node.body.kind !== "block" || written.follows(node.body, "=>") || written.follows(node.body, "(");
      return [
        "for ",
        print(node.pattern),
        " in ",
        print(node.source),
        hasArrow ? [" =>", printValue(p, node.body, node)] : after(" ", node.body),
      ];
    }
    case "match":
      return ["match ", print(node.subject), " ", group(printBraced(p, node, node.arms))];
    case "arm":
      return [print(node.pattern), after(" if ", node.guard), " =>", printValue(p, node.body, node)];
    case "return":
      return ["return", after(" ", node.value)];
    case "reply":
      return [`reply ${node.status}`, after(" ", node.value)];
    case "list":
      return printItems(p, node, "[]", node.items);
    case "map":
    case "mapPattern":
      return printItems(p, node, "{}", node.entries);
    case "entry": {
      // Directly after `=>`, `{ a }` would be a block.
      const isAmbiguous = parent.kind === "map" && parent.entries.length === 1 && written.follows(parent, "=>");
      if (node.value.at.start === node.at.start && !isAmbiguous) return node.key;
      return [
        firstToken(p, node.at.start),
        ":",
        node.value.kind === "element" ? printValue(p, node.value, node) : after(" ", node.value),
      ];
    }
    case "spread":
      return after("...", node.value);
    case "unary": {
      // `--` is no operator.
      const isDoubled =
        node.operator === "-" &&
        written.text(node.operand.at).startsWith("-") &&
        !written.isParenthesised(node.operand, node);
      return isDoubled ? ["-(", print(node.operand), ")"] : after(node.operator, node.operand);
    }
    case "binary":
    case "logical":
    case "pipe":
    case "try":
    case "call":
    case "method":
    case "field":
    case "index":
      return operationIn(node) ? printOperations(p, node) : printPostfix(p, node);
    case "ternary":
      return printTernary(p, node);
    case "template":
      return printTemplate(p, node);
    case "element":
      return printElement(p, node);
    case "listType":
      return ["list<", print(node.item), ">"];
    case "recordType":
      return printItems(p, node, "{}", node.fields);
    case "recordField":
      return [
        firstToken(p, node.at.start),
        after(": ", node.type),
        after(" = ", node.fallback),
        node.constraints.length === 1
          ? after(" where ", node.constraints[0])
          : group(indent(node.constraints.map((one) => [line, after("where ", one)]))),
      ];
    case "unionType":
      return printUnion(p, node);
    case "literalPattern":
      return print(node.value);
    case "typePattern":
      return [print(node.type), node.optional ? "?" : ""];
    case "listPattern": {
      const { items, rest } = node;
      const dots = rest && written.text(rest.at) === ".." ? "" : "..";
      const docs = [
        ...items.map(print),
        ...(rest ? [[leadingComments(written, rest), dots, p.print(rest, node, "hoisted")]] : []),
      ];
      return printItems(p, node, "[]", rest ? [...items, rest] : items, docs);
    }
    case "entryPattern":
      return [
        doubleQuoted(written.text({ start: node.at.start, end: node.nameAt.end })),
        after(": ", node.pattern),
        after(" = ", node.fallback),
      ];
    case "orPattern":
      return printAlternatives(node.options.map(print));
    case "asPattern":
      return [print(node.pattern), " as ", node.name];
    case "repeatedPattern":
      return ["[", print(node.item), "]"];
    case "string":
    case "stringType":
      return doubleQuoted(written.text(node.at));
    case "int":
    case "float":
    case "dec":
      return written.text(node.at).replace(/^-\s+/, "-");
    case "bool":
    case "null":
    case "name":
    case "kindType":
    case "namedType":
    case "wildcardPattern":
    case "namePattern":
    // The rest are printed by what holds them.
    case "file":
    case "attribute":
    case "text":
    case "pathText":
    case "pathParam":
    case "pathRest":
    case "invalid":
      return verbatim(written.text(node.at));
  }
}
