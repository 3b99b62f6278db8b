// `update stock set n = n - ? where n >= ?` refuses by changing no row, which is no error. Code that never reads `changes`
// goes on as if it had worked, and takes an order that the stock cannot fill.

import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Expr, Node } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { makersOf } from "../flow/joined-text.ts";
import { literalText } from "../graph/literal-text.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { resultsOf } from "../program/exits.ts";
import { parentsOf } from "../program/parents.ts";
import { changesUnread, verdictDropped } from "./catalogue.ts";
import { helperBehind, withoutTry } from "./lookups.ts";
import { guardTests } from "./matches.ts";

/** Takes from a column only if enough is there. */
const WITHDRAWS = /^\s*update\b.*\bset\b.*\b(\w+)\s*=\s*\1\s*-.*\bwhere\b.*\b\1\s*>/is;
/** Sets a column only if it has not been set yet, as in `set used = 1 where code = ? and used = 0`. */
const CLAIMS = /^\s*update\b.*\bset\s+(\w+)\s*=.*\bwhere\b.*\b\1\b/is;

function sqlOfWrite(analysis: ProgramAnalysis, node: Expr): string {
  const call = isCall(node) ? analysis.callOf(node) : null;
  return (call?.args[0] && isIntrinsic(call.callee, "db.exec") && literalText(analysis, call.args[0])) || "";
}

/** `dropped` is a statement of a transaction, whose value nothing uses. */
export function checkDroppedUpdate({ analysis, report }: Checker, dropped: Expr): void {
  const call = withoutTry(dropped);
  const helper = helperBehind(analysis, call);
  const comparesChanges = (result: Expr | null) =>
    result?.kind === "binary" && result.left.kind === "field" && result.left.name === "changes";
  if (WITHDRAWS.test(sqlOfWrite(analysis, call))) report(changesUnread(call.at));
  else if (helper && resultsOf(helper).some(comparesChanges)) report(verdictDropped(call.at, `${helper.name}`, false));
}

/** In `let used = db.exec("update ..."); if !used { reply 403 }`, the result is true however many rows changed. */
export function checkTestedUpdates({ analysis, report }: Checker): void {
  for (const test of guardTests(analysis).keys()) {
    const sql = sqlOfWrite(analysis, withoutTry(test));
    if (!WITHDRAWS.test(sql) && !CLAIMS.test(sql)) continue;
    const readsChanges = (node: Node) =>
      node.kind === "field" && node.name === "changes" && makersOf(analysis, [node.target]).includes(test);
    if (![...parentsOf(analysis).keys()].some(readsChanges)) report(changesUnread(test.at));
  }
}
