// A refusal that comes after the transaction is too late to undo it:
//
//   db.transaction(() => for line in lines { if in_stock(line) { sell(line) } else { errors = push(errors, line) } })
//   if len(errors) > 0 { reply 409 }

import type { If, Node, Span } from "../../syntax/ast.ts";
import { isWithin } from "../../syntax/walk.ts";
import type { Checker } from "../check/checker.ts";
import { statementsAt } from "../database/clauses.ts";
import { entryOf } from "../graph/targets.ts";
import { findOwn, resultsOf } from "../program/exits.ts";
import { parentsOf } from "../program/parents.ts";
import { refusalCommits } from "./catalogue.ts";
import { refusesWith } from "./guard-tests.ts";
import { transactionWorkOf } from "./lookups.ts";
import { nodesRunBy } from "./roles.ts";
import { isWording } from "./worded-refusals.ts";

const REFUSING_STATUSES = [400, 409, 422];

export function checkCollectedErrors({ analysis, report }: Checker, transaction: Node): void {
  const work = transactionWorkOf(analysis, transaction);
  if (!work || resultsOf(work).some((result) => result && entryOf(result, "kept"))) return;
  /** The `if` whose condition a node is in. */
  const decisionOn = (node: Node): If | undefined => {
    const parent = parentsOf(analysis).get(node);
    return parent?.kind === "if" ? (parent.condition === node ? parent : undefined) : parent && decisionOn(parent);
  };
  const isWrite = (node: Node) => statementsAt(analysis, node).some(({ written }) => written);
  const writes = () => nodesRunBy(analysis, [work]).some(isWrite);
  // With one write at most before it, the problem is that write's own, and there is nothing to undo.
  const followsWork = (at: Span) => findOwn(work.body, (node) => node.at.end <= at.start && isWrite(node)).length > 1;
  for (const { at, target, value } of findOwn(work.body, (node) => node.kind === "assign")) {
    const list = analysis.variableOf(target);
    // A single problem may be kept as its message.
    const isMessage = isWording(value);
    if (!list || list.owner === work || (!isMessage && analysis.asCall(value)?.name !== "push")) continue;
    const decisions = list.references.flatMap((use) => decisionOn(use) ?? []);
    // `len(sold) == 0` refuses when nothing was done, which leaves nothing to undo.
    const refusesIfAny = ({ condition, whenTrue }: If) =>
      (condition.kind === "binary" ? /^(?:>|!=)/.test(condition.operator) : isMessage && condition.kind === "name") &&
      refusesWith(analysis, whenTrue, REFUSING_STATUSES);
    if (
      decisions.some(refusesIfAny) &&
      !decisions.some((node) => isWithin(node, work)) &&
      (isMessage ? followsWork(at) : writes())
    )
      report(refusalCommits(at, false));
  }
}
