// Requests share connections, so a `begin` in one call and a `commit` in another are refused when they run. By then a job
// may have done its outside work, so the check says it first.

import type { Expr } from "../../syntax/ast.ts";
import type { Rule } from "../check/checker.ts";
import { parentsOf } from "../program/parents.ts";
import { transactionSplit } from "./catalogue.ts";
import { statementAt } from "./clauses.ts";

const CONTROL_VERBS = ["begin", "start", "commit", "rollback"];

export const loneTransactionRule: Rule = ({ analysis, report }, node) => {
  const { verb, whole } = statementAt(analysis, node, "db.exec", "db.query") ?? {};
  if (!verb || !CONTROL_VERBS.includes(verb) || whole?.words.includes("to")) return;
  // A call whose result is passed on may be there to show the error.
  if (!analysis.asCall(parentsOf(analysis).get(node) ?? node)?.args.includes(node as Expr))
    report(transactionSplit(node.at, verb));
};
