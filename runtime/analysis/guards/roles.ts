// Tells a check that only a few pass, such as `session().role == "admin"`, from one that everyone passes who is signed
// in. Code that makes only the second kind does not repeat the first.

import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { argumentsIn, type Clauses, statementsAt } from "../database/clauses.ts";
import { isFunction, runs, type Vertex } from "../graph/graph.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing } from "../program/parents.ts";
import { builtinCalledBy } from "./lookups.ts";
import { strangersOf } from "./strangers.ts";

const ROLE = /(?:^|_)(?:roles?|admins?|staff|superuser|moderator|is_mod|is_editor|is_manager|permissions?)(?:_|$)/i;

/** As in `where role = 'admin'` and `from admins`. */
const selectsByRole = ({ tables, where }: Clauses): boolean =>
  tables.some((table) => table === "admins" || table === "staff") ||
  where.flat().some(({ words }) => words.some((word) => ROLE.test(word) && !word.includes("permission")));

const REACHES_OUT = ["db", "fs", "http"];

const isComparison = (node: Node) => node.kind === "binary" && (node.operator === "==" || node.operator === "!=");

/** Whether the node itself plainly asks for a role, or for certain users. */
function isRoleTest(analysis: ProgramAnalysis, node: Node): boolean {
  const strangers = strangersOf(analysis);
  const isUser = (written: Expr) => {
    const value = definitionOf(analysis, written);
    return value.kind === "field" && value.name === "user" && strangers.dependsOnVisitor(value);
  };
  const isName = (written: Expr) => {
    const value = definitionOf(analysis, written);
    return (value.kind === "string" && value.value !== "") || (value.kind === "int" && value.value > 0n);
  };
  if (node.kind === "field" || node.kind === "name") return ROLE.test(node.name) && strangers.dependsOnVisitor(node);
  if (node.kind === "binary")
    return isComparison(node) && [node.left, node.right].some(isUser) && [node.left, node.right].some(isName);
  if (!isCall(node)) return false;
  const { callee, args } = analysis.callOf(node);
  if (callee.kind !== "builtin" || args.length < 2) return false;
  const first = definitionOf(analysis, args[0]);
  if (first.kind === "list") return isUser(args[1]);
  return statementsAt(analysis, node).some(selectsByRole) && strangers.dependsOnVisitor(node);
}

const RANK = /^(?:is_?)?(?:admin|staff|moderator|superuser)$/i;
const PRIVILEGE = new RegExp(`${RANK.source}|^(?:can|may)_`, "i");

/** Whether it is a field such as `is_admin`, which is off unless it is set. One such as `can_comment` may well be on. */
export function namesRank(analysis: ProgramAnalysis, node: Expr): boolean {
  const field = definitionOf(analysis, node);
  return field.kind === "field" && RANK.test(field.name);
}

const PLAIN_ROLES = ["user", "member", "guest", "viewer", "reader", "customer"];

/** Whether the test is in a helper that markup calls too, as in `{is_guest() && <Offer/>}`, where a null role is no fault. */
function choosesMarkup(analysis: ProgramAnalysis, test: Node): boolean {
  const helper = enclosing(analysis, test, "function");
  return (
    helper?.kind === "function" &&
    analysis.graph.edgesTo(helper).some(({ node }) => enclosing(analysis, node, "element"))
  );
}

/** Whether a test asks if the visitor lacks a privilege, as `me().is_admin == 0` and `me().role == "user"` do. `among` are the literals that the guard refuses. */
export function testsForPlainUser(analysis: ProgramAnalysis, tested: Expr, among: readonly Node[]): boolean {
  const field = definitionOf(analysis, tested);
  if (field.kind !== "field" || choosesMarkup(analysis, tested) || !strangersOf(analysis).dependsOnVisitor(field))
    return false;
  return among.some((one) =>
    one.kind === "string"
      ? field.name === "role" && PLAIN_ROLES.includes(one.value)
      : PRIVILEGE.test(field.name) && (one.kind === "int" || one.kind === "bool") && !one.value,
  );
}

/** All the nodes of these functions, and of those that they run. */
export const nodesRunBy = ({ graph }: ProgramAnalysis, code: readonly Vertex[]): Node[] =>
  [...graph.reachedFrom(code, runs)].filter(isFunction).flatMap(({ body }) => findOwn(body, () => true));

/** The functions that have such a node, or run one that has. */
export function functionsWith({ graph }: ProgramAnalysis, isWanted: (node: Node) => unknown): ReadonlySet<Vertex> {
  const functions = [...graph.parents.keys()].filter(isFunction);
  const own = new Set<Vertex>(functions.filter(({ body }) => findOwn(body, isWanted).length > 0));
  return new Set([...own, ...graph.reach((edge) => runs(edge) && own.has(edge.to), runs).goals.keys()]);
}

const roleTesters = oncePerProgram((analysis) => functionsWith(analysis, (node) => isRoleTest(analysis, node)));

/** Whether a condition or a step of middleware asks for a role: in place, by way of a constant, or in a helper. */
export function asksForRole(analysis: ProgramAnalysis, test: Expr): boolean {
  const written = findOwn(test, () => true).flatMap((node) =>
    node.kind === "name" ? [node, ...findOwn(definitionOf(analysis, node), () => true)] : node,
  );
  const callsOne = (node: Node) =>
    analysis.graph.edgesAt(node).some((edge) => runs(edge) && roleTesters(analysis).has(edge.to));
  return written.some((node) => isRoleTest(analysis, node) || callsOne(node));
}

/** Whether the test compares with something that only the server knows. */
export function comparesWithSecret(analysis: ProgramAnalysis, test: Expr): boolean {
  const makesSecret = (node: Node) => analysis.asCallOf(node, "env", "crypto.hmac");
  const isSecret = (node: Node) =>
    node.kind === "name" ? findOwn(definitionOf(analysis, node), makesSecret).length > 0 : makesSecret(node);
  return findOwn(test, isSecret).length > 0;
}

/** Whether the node asks more about the visitor than that they are signed in. */
function tellsCallersApart(analysis: ProgramAnalysis, node: Node): boolean {
  const isOfVisitor = (part: Node) => strangersOf(analysis).dependsOnVisitor(part);
  if (isRoleTest(analysis, node)) return true;
  if (node.kind === "binary") {
    const asksIfSignedIn = [node.left, node.right].some(({ kind }) => kind === "null" || kind === "bool");
    return /^(?:[=!]=|[<>]=?)$/.test(node.operator) && !asksIfSignedIn && isOfVisitor(node);
  }
  const builtin = builtinCalledBy(analysis, node);
  if (builtin?.tests || builtin?.givesVerdict) return isOfVisitor(node);
  return looksUpMember(analysis, node);
}

/** A lookup by the visitor and by something else, as of their row among a post's owners or of their grant for an action. */
function looksUpMember(analysis: ProgramAnalysis, node: Node): boolean {
  const values = analysis.asCallOf(node, "db.one", "db.query")?.args.slice(1) ?? [];
  return (
    values.length > 1 &&
    values.some((value) => strangersOf(analysis).dependsOnVisitor(value)) &&
    !onlyExcludesVisitor(analysis, node)
  );
}

/** As `where id != ?` does, which leaves a statement to work on everyone else's rows. */
function onlyExcludesVisitor(analysis: ProgramAnalysis, node: Node): boolean {
  const [statement] = statementsAt(analysis, node);
  if (!statement) return false;
  const excluded = argumentsIn(
    ...statement.where.flat().filter(({ text }) => /^\w+ (?:! ?=|< ?>|is not) \?$/.test(text)),
  );
  const isOwn = (value: Expr) => strangersOf(analysis).dependsOnVisitor(value);
  return (
    excluded.some(isOwn) &&
    argumentsIn(statement.whole)
      .filter(isOwn)
      .every((value) => excluded.includes(value))
  );
}

/** As in `board.owner != session().user`. */
function comparesWithOwner(analysis: ProgramAnalysis, node: Node): boolean {
  if (node.kind !== "binary" || !isComparison(node)) return false;
  const isOwn = (side: Expr) => strangersOf(analysis).dependsOnVisitor(side);
  const isColumn = (side: Expr) => side.kind === "field" && !isOwn(side);
  return (isOwn(node.left) && isColumn(node.right)) || (isColumn(node.left) && isOwn(node.right));
}

export function asksForMembership(analysis: ProgramAnalysis, test: Expr): boolean {
  const looksUp = (node: Node) => looksUpMember(analysis, node.kind === "name" ? definitionOf(analysis, node) : node);
  // Only a whole test counts, since `post.is_draft && post.owner != me` leaves most posts open to all.
  return (
    asksForRole(analysis, test) ||
    comparesWithOwner(analysis, definitionOf(analysis, test)) ||
    findOwn(test, looksUp).length > 0
  );
}

/**
 * Whether a function writes under an id that its caller picks, and tests nothing about them but that they are signed in. It
 * only inserts, perhaps with the caller's name, or it changes a row that is found by that id alone.
 */
export function writesUnderPickedId(analysis: ProgramAnalysis, fn: FunctionNode): boolean {
  const statements = nodesRunBy(analysis, [fn]).flatMap((node) => statementsAt(analysis, node));
  const isPickedId = (value: Expr) =>
    fn.params.some(
      (param) =>
        param === analysis.variableOf(value)?.declaration &&
        param.type?.kind === "kindType" &&
        param.type.name === "int",
    );
  const onlyInserts =
    statements.every(({ verb, whole }) => verb === "insert" && !whole.words.includes("select")) &&
    statements.some(({ whole }) => argumentsIn(whole).some(isPickedId));
  const changesAnyRow = ({ written, where }: Clauses) =>
    written !== null &&
    where.flat().length === 1 &&
    argumentsIn(where[0][0]).length === 1 &&
    argumentsIn(where[0][0]).every(isPickedId);
  return (onlyInserts || statements.some(changesAnyRow)) && !testsCaller(analysis, fn);
}

const callerTesters = oncePerProgram((analysis) =>
  functionsWith(analysis, (node) => tellsCallersApart(analysis, node)),
);

export const testsCaller = (analysis: ProgramAnalysis, fn: FunctionNode): boolean => callerTesters(analysis).has(fn);

/**
 * Whether a function does the same for everyone who is signed in: it tests nothing about its caller, and makes some query,
 * request or change of a file that does not depend on them. To read the session for an audit log changes neither.
 */
export function ignoresRoles(analysis: ProgramAnalysis, fn: FunctionNode): boolean {
  const isSameForAll = (node: Node) =>
    builtinCalledBy(analysis, node)?.effects?.some((effect) => REACHES_OUT.includes(effect)) &&
    (!strangersOf(analysis).dependsOnVisitor(node) || onlyExcludesVisitor(analysis, node));
  return nodesRunBy(analysis, [fn]).some(isSameForAll) && !testsCaller(analysis, fn);
}
