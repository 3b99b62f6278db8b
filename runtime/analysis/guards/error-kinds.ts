// Some tests tell only certain errors from a success, and take the others for one. Those others stay unseen:
//
//   if db.error_kind(added) == "unique" { reply 409 }              // a broken `not null` goes on as if saved
//   if is_err(added) && contains(added.error, "UNIQUE") { reply 409 }
//   match db.exec(sql) { { changes: 0 } => "none", _ => "saved" }

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Expr, If, Match, Node, Pattern, Stmt, Ternary } from "../../syntax/ast.ts";
import { isWithin } from "../../syntax/walk.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import type { CallShape } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { parentsOf } from "../program/parents.ts";
import { literalsOf } from "../program/patterns.ts";
import { builtinCalledBy } from "./lookups.ts";

/** What a value is compared with; a null item stands for a use that is no comparison with a text. */
function textsComparedWith(analysis: ProgramAnalysis, node: Node): (string | null)[] {
  const parent = parentsOf(analysis).get(node);
  const textOf = (other: Node) => (other.kind === "string" ? other.value : null);
  if (parent?.kind === "binary" && parent.operator === "==")
    return [textOf(parent.left === node ? parent.right : parent.left)];
  if (parent?.kind === "let" && parent.pattern.kind === "namePattern")
    return analysis.names.bindingOf(parent.pattern).references.flatMap((use) => textsComparedWith(analysis, use));
  if (parent?.kind !== "match" || parent.subject !== node) return [null];
  return parent.arms.flatMap(({ pattern }) =>
    pattern.kind === "wildcardPattern" ? [] : literalsOf(pattern).length > 0 ? literalsOf(pattern).map(textOf) : [null],
  );
}

/** The kinds that a call of `db.error_kind` on a write is tested for, or null if it may tell any error from none. */
export function kindsTestedBy(analysis: ProgramAnalysis, { callee, node, args }: CallShape): string[] | null {
  if (!isIntrinsic(callee, "db.error_kind") || args.length !== 1) return null;
  const source = definitionOf(analysis, args[0]);
  const isWrite = analysis.asCallOf(source, "db.exec", "db.exec_many", "db.transaction") !== null;
  const texts = isWrite ? textsComparedWith(analysis, node) : [];
  return texts.length > 0 && texts.every((text) => text !== null) ? texts : null;
}

/** The variable whose error a test picks by its kind or its message, as `contains(added.error, "UNIQUE")` does. */
function errorPickedBy(analysis: ProgramAnalysis, test: Expr): Expr | null {
  if (test.kind === "logical") return test.operator === "??" ? null : errorPickedBy(analysis, test.right);
  const isComparison = test.kind === "binary" && test.operator === "==" && test.right.kind === "string";
  if (!isComparison && builtinCalledBy(analysis, test)?.pure !== true) return null;
  const [read] = findOwn(test, () => true).flatMap((node) => {
    if (node.kind === "field") return node.name === "error" || node.name === "message" ? node.target : [];
    return analysis.asCallOf(node, "db.error_kind")?.args[0] ?? [];
  });
  // The emitter reads the variable before the test, so one that a `for` in the test declares does not count.
  const declared = read && analysis.variableOf(read)?.declaration;
  return declared && !isWithin(declared, test) ? read : null;
}

/** Whether the statement only picks among errors, and does nothing about the rest. */
function onlyPicks(analysis: ProgramAnalysis, statement: Stmt | null): boolean {
  if (statement?.kind === "block") return statement.body.every((one) => onlyPicks(analysis, one));
  if (statement?.kind !== "if") return statement === null;
  return errorPickedBy(analysis, statement.condition) !== null && onlyPicks(analysis, statement.whenFalse);
}

/**
 * The error that an `if` reads without dealing with every kind of it. It counts as looked at only if a test that `picks`
 * it holds. The outer test of `if is_err(added) { if db.error_kind(added) == "unique" { ... } }` picks nothing.
 */
export function errorSiftedBy(analysis: ProgramAnalysis, node: If | Ternary): { read: Expr; picks: boolean } | null {
  const picked = errorPickedBy(analysis, node.condition);
  if (picked) return { read: picked, picks: true };
  const [inner] = node.whenTrue.kind === "block" ? node.whenTrue.body : [];
  const read = inner?.kind === "if" && onlyPicks(analysis, node.whenTrue) && errorPickedBy(analysis, inner.condition);
  const isRead = (one: Node) => !!read && one.kind === "name" && analysis.variableOf(one) === analysis.variableOf(read);
  return read && findOwn(node.condition, isRead).length > 0 ? { read, picks: false } : null;
}

function meansNoChange(pattern: Pattern): boolean {
  if (pattern.kind !== "mapPattern") return false;
  const [count] = pattern.entries.flatMap(({ name, pattern }) =>
    name === "changes" && pattern ? literalsOf(pattern) : [],
  );
  return count?.kind === "int" && count.value === 0n;
}

/** Whether the arm for `_` is the one that a successful write takes. */
export const takesRestAsSaved = ({ arms }: Match): boolean =>
  arms.length > 1 && arms.every(({ pattern }) => pattern.kind === "wildcardPattern" || meansNoChange(pattern));
