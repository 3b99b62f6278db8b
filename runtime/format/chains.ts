// Runs of operators, and of calls after a dot.

import type { Binary, Expr, Logical, Node, Pipe, Ternary } from "../syntax/ast.ts";
import { writtenStage } from "../syntax/comments.ts";
import { leadingComments, trailingComments } from "./comments.ts";
import { conditionalGroup, type Doc, group, hardline, indent, line, type Printer, willBreak } from "./documents.ts";
import { opensBracket, printArguments } from "./lists.ts";

type Operation = Binary | Logical | Pipe;

/**
 * The operators before which a line may break, each with the group that it breaks with. `/` and `<` cannot start a
 * line.
 */
const RUNS: Readonly<Record<string, string>> = {
  "|": "|",
  "??": "??",
  "||": "||",
  "&&": "&&",
  "+": "+",
  "-": "+",
  "*": "*",
};

const operatorOf = (node: Operation) => (node.kind === "pipe" ? "|" : node.operator);

/** `x | f()?` is a `try` round a pipe, with the same span. */
export function operationIn(node: Node): Operation | null {
  if (node.kind === "try") return node.value.kind === "pipe" && node.value.at === node.at ? node.value : null;
  return node.kind === "binary" || node.kind === "logical" || node.kind === "pipe" ? node : null;
}

export function printOperations(p: Printer, whole: Expr): Doc {
  const { written } = p;
  const outermost = operationIn(whole) as Operation;
  const run = RUNS[operatorOf(outermost)];
  if (run === undefined && outermost.kind === "binary") {
    const operator = outermost.operator === ".." ? ".." : ` ${outermost.operator} `;
    const [left, right] = [p.print(outermost.left, whole), p.print(outermost.right, whole)];
    const isBelow = endsInComment(p, outermost) || written.comments.leading.has(outermost.right);
    return [left, operator, isBelow ? indent(right) : right];
  }

  const steps: { right: Node; comments: Doc; doc: Doc; operator: string }[] = [];
  let wasBroken = false;
  let first: Doc = "";
  for (let node = whole, after: Doc = ""; first === ""; ) {
    const operation = operationIn(node) as Operation;
    const [left, right] =
      operation.kind === "pipe" ? [operation.input, writtenStage(operation.stage)] : [operation.left, operation.right];
    const doc = [p.print(right, operation, "hoisted"), operation === node ? "" : "?", after];
    steps.push({ right, comments: leadingComments(written, right), doc, operator: operatorOf(operation) });
    wasBroken ||= run === "|" && written.breaksAt(left.at.end);
    const inner = operationIn(left);
    if (
      !inner ||
      RUNS[operatorOf(inner)] !== run ||
      written.isParenthesised(left, operation) ||
      written.comments.leading.has(left)
    )
      first = p.print(left, operation);
    after = trailingComments(written, left);
    node = left;
  }
  steps.reverse();

  const last = steps[steps.length - 1];
  const stacked = (some: typeof steps) =>
    indent(some.map(({ comments, operator, doc }) => [line, comments, operator, " ", doc]));
  if (!written.hasComments(last.right) && !wasBroken) {
    const head = group([first, stacked(steps.slice(0, -1))]);
    if (last.right.kind === "element" && run !== "|")
      return [head, " ", last.operator, group(indent([line, last.doc]))];
    if (steps.length === 1 && !endsInComment(p, outermost)) {
      const staysBeside = opensBracket(last.right as Expr) || willBreak(last.doc);
      return staysBeside ? [first, " ", last.operator, " ", last.doc] : [first, group(stacked(steps))];
    }
  }
  return group([first, stacked(steps)], { shouldBreak: wasBroken });
}

const endsInComment = ({ written }: Printer, node: Operation) =>
  written.comments.trailing.has(node.kind === "pipe" ? node.input : node.left);

/** `a ? b : c ? d : e` is a list of cases, and is not indented further at each. */
export function printTernary(p: Printer, node: Ternary): Doc {
  const branch = (sign: string, value: Expr, parent: Node): Doc => [
    line,
    leadingComments(p.written, value),
    sign,
    p.print(value, parent, "hoisted"),
  ];
  const cases = [node];
  for (
    let next = node.whenFalse;
    next.kind === "ternary" && !p.written.hasComments(next) && !p.written.isParenthesised(next, node);
    next = next.whenFalse
  )
    cases.push(next);
  const last = cases[cases.length - 1];
  const otherwise = branch(": ", last.whenFalse, last);
  if (cases.length === 1)
    return group([p.print(node.condition, node), indent([branch("? ", node.whenTrue, node), otherwise])]);
  const [first, ...rest] = cases.map((one) =>
    group([p.print(one.condition, one), indent(branch("? ", one.whenTrue, one))]),
  );
  return group([first, indent([rest.map((one) => [line, ": ", one]), otherwise])]);
}

function targetOf(node: Expr): Expr | null {
  if (node.kind === "call") return node.callee;
  if (node.kind === "method") return node.receiver;
  if (node.kind === "try") return operationIn(node) ? null : node.value;
  return node.kind === "field" || node.kind === "index" ? node.target : null;
}

function printSuffix(p: Printer, node: Expr): Doc {
  if (node.kind === "call") return printArguments(p, node);
  if (node.kind === "method")
    return [leadingComments(p.written, node.name), ".", p.print(node.name, node, "hoisted"), printArguments(p, node)];
  if (node.kind === "index") return ["[", p.print(node.index, node), "]"];
  return node.kind === "field" ? `.${node.name}` : "?";
}

const CALLS_IN_A_CHAIN = 3;

/** `a.b(c)[d]?`. It breaks before the dots where its author broke it, and before each call if it is long. */
export function printPostfix(p: Printer, whole: Expr): Doc {
  const { written } = p;
  const links: { node: Expr; doc: Doc; wasBroken: boolean }[] = [];
  let head: Doc = "";
  for (let node = whole; head === ""; ) {
    const target = targetOf(node) as Expr;
    const wasBroken = (node.kind === "method" || node.kind === "field") && written.breaksAt(target.at.end);
    links.push({ node, wasBroken, doc: [printSuffix(p, node), node === whole ? [] : trailingComments(written, node)] });
    if (!targetOf(target) || written.isParenthesised(target, node) || written.comments.leading.has(target))
      head = p.print(target, node);
    node = target;
  }
  links.reverse();

  const stacked = (breaks: (link: (typeof links)[number], index: number) => boolean): Doc => {
    const first = links.findIndex(breaks);
    const docs = links.map((link, index) => [breaks(link, index) ? hardline : "", link.doc]);
    return [head, docs.slice(0, first), indent(docs.slice(first))];
  };
  if (links.some(({ wasBroken }) => wasBroken)) return stacked(({ wasBroken }) => wasBroken);
  const inOneRow = [head, ...links.map(({ doc }) => doc)];
  if (links.filter(({ node }) => node.kind === "method").length < CALLS_IN_A_CHAIN || willBreak(inOneRow))
    return inOneRow;
  return conditionalGroup([inOneRow, stacked(({ node }, index) => node.kind === "method" && index > 0)]);
}
