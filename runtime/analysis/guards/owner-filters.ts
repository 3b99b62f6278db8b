// In SQL `and` binds before `or`, so this search finds everyone's contacts by their email:
//
//   db.query("select * from contacts where owner = ? and name like ? or email like ?", session().user, text, text)

import type { Rule } from "../check/checker.ts";
import { argumentsIn, type Phrase, statementsAt } from "../database/clauses.ts";
import { guardIneffective } from "./catalogue.ts";
import { strangersOf } from "./strangers.ts";

const isSearch = ({ words }: Phrase): boolean =>
  (words.includes("like") || words.includes("ilike")) && words.includes("?");

export const ownerFilterRule: Rule = ({ analysis, report }, node) => {
  const isVisitors = (condition: Phrase) =>
    argumentsIn(condition).some((value) => strangersOf(analysis).dependsOnVisitor(value));
  // Only a search is reported. An alternative such as `or is_public` or `or share_token = ?` is meant for everyone.
  const isBareSearch = (conditions: readonly Phrase[]) =>
    conditions.length === 1 && isSearch(conditions[0]) && !isVisitors(conditions[0]);
  const isFiltered = (conditions: readonly Phrase[]) =>
    conditions.length > 1 &&
    (conditions.some(isVisitors) || (conditions.some(isSearch) && !conditions.every(isSearch)));
  if (statementsAt(analysis, node).some(({ where }) => where.some(isFiltered) && where.some(isBareSearch)))
    report(
      guardIneffective(
        analysis.asCall(node)?.args[0].at ?? node.at,
        "`and` binds before `or`, so the filter holds for only one side of the `or`",
        "add brackets, as in `where owner = ? and (name like ? or email like ?)`",
      ),
    );
};
