// The comparisons on which guards depend.

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import { getOrAdd } from "../../context/maps.ts";
import { namesCredential } from "../../db/sql/secrets.ts";
import type { Binary, Expr, Node } from "../../syntax/ast.ts";
import { makersOf } from "../flow/joined-text.ts";
import { variablesOf } from "../flow/variables.ts";
import { argumentFor } from "../graph/build.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing, parentsOf } from "../program/parents.ts";
import { guardTests } from "./guard-tests.ts";
import { middlewareFunctions } from "./middleware.ts";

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
const matchesOfGuards = testsWhere((analysis, test, outcome) => {
  if (test.kind === "binary") return test.operator === (outcome ? "==" : "!=");
  return (
    outcome &&
    isCall(test) &&
    (testsMembership(analysis, test) || isIntrinsic(analysis.callOf(test).callee, "crypto.equal"))
  );
});

/** A condition that compares a stored secret with a part of the request is such a test too, whatever the program answers. */
export const admittingMatches = oncePerProgram((analysis): ReadonlySet<Node> => {
  const offersSecret = (stored: Expr, sent: Expr) =>
    stored.kind === "field" &&
    namesCredential(stored.name) &&
    !supplierOf(analysis, stored) &&
    supplierOf(analysis, sent) === "request";
  const partsOf = (test: Expr): Expr[] => (test.kind === "logical" ? [test.left, test.right].flatMap(partsOf) : [test]);
  const ofSecrets = [...parentsOf(analysis).keys()]
    .flatMap((node) => (node.kind === "if" || node.kind === "ternary" ? partsOf(node.condition) : []))
    .filter(
      (test) =>
        test.kind === "binary" &&
        /^[=!]=$/.test(test.operator) &&
        (offersSecret(test.left, test.right) || offersSecret(test.right, test.left)),
    )
    .filter((test) => !refusingMatches(analysis).has(test));
  return new Set([...matchesOfGuards(analysis), ...ofSecrets]);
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

/** For each function, the source text of the values that it measures, or compares with a literal, or has a guard examine. */
const examinedValues = oncePerProgram((analysis) => {
  const examined = new Map<Node | null, Set<string>>();
  const isLiteral = ({ kind }: Expr) => ["string", "int", "list", "bool"].includes(kind);
  const operandsOf = (node: Node): readonly Expr[] => {
    if (node.kind === "field") return [node.target];
    if (node.kind === "binary")
      return node.operator !== "+" && [node.left, node.right].some(isLiteral) ? [node.left, node.right] : [];
    const call = analysis.asCall(node);
    return call && (/^(?:len|trim|filled)$/.test(call.name) || guardTests(analysis).has(call.node)) ? call.args : [];
  };
  for (const node of parentsOf(analysis).keys())
    for (const { kind, at } of operandsOf(node))
      if (kind === "name" || kind === "field")
        getOrAdd(examined, enclosing(analysis, node, "function"), () => new Set()).add(analysis.names.textAt(at));
  return examined;
});

/** Whether the code around a tested value also examines it, as `!title || len(title) < 3` does. */
export const isComparedNearby = (analysis: ProgramAnalysis, tested: Expr): boolean =>
  examinedValues(analysis)
    .get(enclosing(analysis, tested, "function"))
    ?.has(analysis.names.textAt(tested.at)) ?? false;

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

/** Whether the value is this field of `request`, or of the request that a middleware is given. */
export function isOfRequest(analysis: ProgramAnalysis, written: Expr, field: string): boolean {
  const node = definitionOf(analysis, written);
  if (node.kind !== "field" || node.name !== field) return false;
  const isGiven = (value: Expr) =>
    middlewareFunctions(analysis).some(
      ({ params }) => params[0] && params[0] === analysis.variableOf(value)?.declaration,
    );
  const isRequest = (value: Expr) =>
    isGiven(value) || (value.kind === "name" && analysis.meaningOf(value).kind === "request");
  return makersOf(analysis, [node.target], undefined, isGiven).some(isRequest);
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
