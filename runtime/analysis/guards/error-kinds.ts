// Some tests tell only certain errors from a success, and take the others for one. Those others stay unseen:
//
//   if db.error_kind(added) == "unique" { reply 409 }              // a broken `not null` goes on as if saved
//   match db.exec(sql) { { changes: 0 } => "none", _ => "saved" }

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Match, Node, Pattern } from "../../syntax/ast.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import type { CallShape } from "../program/calls.ts";
import { parentsOf } from "../program/parents.ts";
import { literalsOf } from "../program/patterns.ts";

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
