// The comparisons on which guards depend.

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import { getOrAdd } from "../../context/maps.ts";
import { namesCredential } from "../../db/sql/secrets.ts";
import type { Binary, Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import { variablesOf } from "../flow/variables.ts";
import { argumentFor } from "../graph/build.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, findOwn, isExpression, resultsOf } from "../program/exits.ts";
import { enclosing, parentsOf } from "../program/parents.ts";
import { builtinCalledBy } from "./lookups.ts";
import { middlewareFunctions, toolGuards } from "./middleware.ts";
import { argumentsFor } from "./strangers.ts";

/** Whether a branch ends in an error, or in an answer with a status of 400 or more, or leaves with a redirect. */
export function refuses(analysis: ProgramAnalysis, node: Expr | null, isReturned = false): boolean {
  if (node?.kind === "block") {
    const last = node.body.at(-1);
    return !!last && isExpression(last) && refuses(analysis, last, isReturned);
  }
  if (node?.kind === "reply") return node.status >= 400;
  if (node?.kind === "return") return refuses(analysis, node.value, true);
  if (!node || !isCall(node)) return false;
  const { callee, args } = analysis.callOf(node);
  if (callee.kind !== "builtin") return false;
  if (isIntrinsic(callee, "err")) return true;
  return callee.builtin.result === "response" && (args[0]?.kind === "int" ? args[0].value >= 400n : isReturned);
}

/** Whether a branch ends by turning the visitor away, with 401, 403 or a redirect. */
function deniesAccess(analysis: ProgramAnalysis, branch: Expr | null): boolean {
  const statusOf = (node: Node) => {
    const first = builtinCalledBy(analysis, node)?.result === "response" ? analysis.asCall(node)?.args[0] : null;
    return node.kind === "reply" ? node.status : first?.kind === "int" ? Number(first.value) : first ? 303 : 0;
  };
  return (
    refuses(analysis, branch) && findOwn(branch as Expr, (node) => [303, 401, 403].includes(statusOf(node))).length > 0
  );
}

/** The tests of the program's guards, each with the outcome that lets someone in. */
export const guardTests = oncePerProgram((analysis) => testsLeadingTo(analysis, refuses));

/** Those of `guardTests` that decide who may enter, and not whether their input is right. */
export const accessTests = oncePerProgram((analysis) => testsLeadingTo(analysis, deniesAccess));

function testsLeadingTo(analysis: ProgramAnalysis, isRefusal: typeof deniesAccess): ReadonlyMap<Expr, boolean> {
  const found = new Map<Expr, boolean>();
  /** For each helper, how many of its calls are guards' tests that admit on `true`, and how many on `false`. */
  const guardingCalls = new Map<FunctionNode, [onFalse: number, onTrue: number]>();
  const admitsWhen = (written: Expr | null, outcome: boolean): void => {
    const test = written && definitionOf(analysis, written);
    if (!test) return;
    const isKnown = found.has(test);
    // A helper's result may decide access at one call and not at another, so for access the call is noted too.
    if (isRefusal === deniesAccess) found.set(written, outcome);
    if (isKnown) return;
    found.set(test, outcome);
    const callee = analysis.asCall(test)?.callee;
    const variable = analysis.variableOf(test);
    // `ensure(ok)` hands its argument's test on. A helper that answers 500 is more likely to be testing for an error.
    const handsOn = variable && (isRefusal === deniesAccess || accessTests(analysis).has(test));
    if (handsOn) for (const argument of argumentsFor(analysis, variable)) admitsWhen(argument, outcome);
    else if (test.kind === "unary") admitsWhen(test.operand, !outcome);
    else if (test.kind === "logical") for (const side of [test.left, test.right]) admitsWhen(side, outcome);
    else if (callee?.kind === "function" && !callee.fn.server) {
      // A helper that also chooses what a page shows must not fail there, so it counts only if guards are its sole users.
      const counts = getOrAdd(guardingCalls, callee.fn, (): [number, number] => [0, 0]);
      if (++counts[Number(outcome)] === analysis.graph.edgesTo(callee.fn).length) admitsOnResult(callee.fn, outcome);
    }
  };
  /** A helper decides by what it gives, and by the tests on which it gives `true` or `false` early. */
  const admitsOnResult = (fn: FunctionNode, outcome: boolean): void => {
    for (const result of resultsOf(fn)) admitsWhen(result, outcome);
    for (const { condition, whenTrue } of findOwn(fn.body, (node) => node.kind === "if")) {
      const last = whenTrue.kind === "block" ? whenTrue.body.at(-1) : whenTrue;
      const given = last?.kind === "return" ? last.value : last;
      if (given?.kind === "bool") admitsWhen(condition, given.value === outcome);
    }
  };
  for (const fn of [...middlewareFunctions(analysis), ...toolGuards(analysis)]) admitsOnResult(fn, true);
  for (const file of analysis.names.files) {
    walk(file, (node) => {
      if (node.kind === "if" || node.kind === "ternary") {
        const [onTrue, onFalse] = [node.whenTrue, node.whenFalse].map((branch) => isRefusal(analysis, branch));
        if (onTrue !== onFalse) admitsWhen(node.condition, onFalse);
      } else if (node.kind === "block" && isRefusal(analysis, node)) {
        // In `if code == doc.code { return doc }; reply 403`, the `if` is the only way in.
        for (const { condition, whenTrue } of node.body.filter((statement) => statement.kind === "if"))
          if (branchesOf(whenTrue).length === 0 && !isRefusal(analysis, whenTrue)) admitsWhen(condition, true);
      } else if (node.kind === "logical" && node.operator !== "??" && isRefusal(analysis, node.right)) {
        admitsWhen(node.left, node.operator === "||");
      }
    });
  }
  return found;
}

const testsWhere = (accepts: (analysis: ProgramAnalysis, test: Expr, admitsWhen: boolean) => boolean) =>
  oncePerProgram(
    (analysis): ReadonlySet<Node> =>
      new Set([...guardTests(analysis)].flatMap(([test, outcome]) => (accepts(analysis, test, outcome) ? test : []))),
  );

const testsMembership = (analysis: ProgramAnalysis, test: Expr): boolean => {
  const callee = isCall(test) ? analysis.callOf(test).callee : null;
  return callee?.kind === "builtin" && callee.builtin.tests === "membership";
};

/** Those that let in only what matches, as `if post.owner != session().user { reply 403 }` does. */
export const admittingMatches = testsWhere((analysis, test, outcome) => {
  if (test.kind === "binary") return test.operator === (outcome ? "==" : "!=");
  return (
    outcome &&
    isCall(test) &&
    (testsMembership(analysis, test) || isIntrinsic(analysis.callOf(test).callee, "crypto.equal"))
  );
});

/** Those that let in all that does not match, as `if n == 0 { reply 400 }` and `if contains(banned, id) { reply 403 }` do. */
export const refusingMatches = testsWhere((analysis, test, outcome) =>
  test.kind === "binary" ? test.operator === (outcome ? "!=" : "==") : !outcome && testsMembership(analysis, test),
);

/** What the rest of its condition compares either side with: the `null` of `a == b && b != null`. */
export function alsoComparedWith(analysis: ProgramAnalysis, comparison: Binary): Expr[] {
  const { names } = analysis;
  let whole: Node = comparison;
  for (let outer = parentsOf(analysis).get(whole); outer?.kind === "logical"; outer = parentsOf(analysis).get(outer))
    whole = outer;
  const sides = [comparison.left, comparison.right].map(({ at }) => names.textAt(at));
  return findOwn(whole, (node) => node.kind === "binary")
    .filter((other) => other !== comparison && sides.includes(names.textAt(other.left.at)))
    .map(({ right }) => right);
}

/** Whether the code around a tested value also compares or measures it, as `!title || len(title) < 3` does. */
export function isComparedNearby(analysis: ProgramAnalysis, tested: Expr): boolean {
  const { names } = analysis;
  const fn = enclosing(analysis, tested, "function");
  const isSame = (node: Node) =>
    node !== tested && node.kind === tested.kind && names.textAt(node.at) === names.textAt(tested.at);
  const others = fn?.kind === "function" ? findOwn(fn.body, isSame) : [];
  return others.some((other) => {
    const user = parentsOf(analysis).get(other) as Node;
    return user.kind === "binary"
      ? user.operator !== "+"
      : user.kind === "field" || MEASURES.test(analysis.asCall(user)?.name ?? "");
  });
}

const MEASURES = /^(?:len|trim|filled)$/;

/** As in `done == 1 || done == true`, which is right whatever the column's type. */
export const triesBothSpellings = (analysis: ProgramAnalysis, comparison: Binary): boolean =>
  alsoComparedWith(analysis, comparison).some(
    ({ kind }) => kind === (comparison.right.kind === "int" ? "bool" : "int"),
  );

const MAX_DEPTH = 8;

/** Who supplies a value that is null or blank when they have none: the request, or the visitor's session. */
export function supplierOf(analysis: ProgramAnalysis, written: Expr, depth = 0): "request" | "visitor" | null {
  if (depth > MAX_DEPTH) return null;
  const behind = (part: Expr | undefined) => (part ? supplierOf(analysis, part, depth + 1) : null);
  const node = definitionOf(analysis, written);
  if (node.kind === "field" || node.kind === "index") return behind(node.target);
  if (node.kind === "logical") return node.operator === "&&" ? null : behind(node.left);
  if (isCall(node)) {
    const { callee, args } = analysis.callOf(node);
    if (callee.kind !== "builtin") return null;
    // A row that is looked up by the visitor alone is missing whenever they are.
    if (isIntrinsic(callee, "db.one")) return args.length === 2 && behind(args[1]) === "visitor" ? "visitor" : null;
    return callee.builtin.usesSession ? "visitor" : callee.builtin.pure ? behind(args[0]) : null;
  }
  if (node.kind !== "name") return null;
  const meaning = analysis.meaningOf(node);
  if (meaning.kind !== "binding") return meaning.kind === "request" ? "request" : null;
  const { declaration, owner } = meaning.binding;
  if (declaration.kind === "param" && owner) {
    const place = owner.params.indexOf(declaration);
    if (owner.server || owner.mcp || (place === 0 && middlewareFunctions(analysis).includes(owner))) return "request";
    // One caller stands for all, so that the search stays short.
    const call = analysis.graph.edgesTo(owner).find(({ label }) => label === "call");
    return behind(call && argumentFor(call, owner, place));
  }
  const given = variablesOf(analysis).given.get(meaning.binding) ?? [];
  return given.some(({ source }) => !("of" in source)) ? "request" : null;
}

/** Whether a value says who someone is or what they may do. Between other values, two blanks may rightly match. */
export function isCredential(analysis: ProgramAnalysis, written: Expr): boolean {
  const namesOne = (node: Node) =>
    node.kind === "name" || node.kind === "field"
      ? namesCredential(node.name)
      : node.kind === "index"
        ? node.index.kind === "string" && namesCredential(node.index.value.replaceAll("-", "_"))
        : analysis.asCallOf(node, "env") !== null;
  const mentions = (test: (node: Node) => boolean) =>
    [written, definitionOf(analysis, written)].some((node) => findOwn(node, test).length > 0);
  const namesPerson = (node: Node) => node.kind === "field" && /^(?:user|email|name|id)$|_id$/.test(node.name);
  return mentions(namesOne) || (mentions(namesPerson) && supplierOf(analysis, written) === "visitor");
}

const FLAG = /^(?:is|can|has|may)_|^(?:admin|staff|moderator|active|allowed|approved|verified|enabled|paid)$/;

/** Whether 0 means "no" in a field of this name. In another, such as a user's id, it may be a value like any other. */
export const namesFlag = (name: string): boolean => FLAG.test(name);

/** A flag, or the usual name of a count that stands for one. */
export const namesFlagOrCount = (name: string): boolean => namesFlag(name) || /^(?:ok|n|count)$/.test(name);
