// In SQL `and` binds before `or`, so this search finds everyone's contacts by their email:
//
//   db.query("select * from contacts where owner = ? and name like ? or email like ?", session().user, text, text)

import type { Rule } from "../check/checker.ts";
import { argumentsIn, type Clauses, type Phrase, statementsAt } from "../database/clauses.ts";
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
  // Beside a search of the visitor's rows, `or status = ?` is another way to search them.
  const isOwnSearch = (conditions: readonly Phrase[]) => conditions.some(isVisitors) && conditions.some(isSearch);
  const isBareFilter = ([condition, ...others]: readonly Phrase[]) =>
    others.length === 0 && /^(?:status|state|tag|category|kind|type) = \?$/.test(condition.text);
  const escapes = ({ where }: Clauses) =>
    (where.some(isFiltered) && where.some(isBareSearch)) || (where.some(isOwnSearch) && where.some(isBareFilter));
  if (statementsAt(analysis, node).some(escapes))
    report(
      guardIneffective(
        analysis.asCall(node)?.args[0].at ?? node.at,
        "`and` binds before `or`, so the filter holds for only one side of the `or`",
        "add brackets, as in `where owner = ? and (name like ? or email like ?)`",
      ),
    );
};
