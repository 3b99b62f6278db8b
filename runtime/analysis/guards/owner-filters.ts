// In SQL `and` binds before `or`, so this search finds everyone's contacts by their email:
//
//   db.query("select * from contacts where owner = ? and name like ? or email like ?", session().user, text, text)

import { keywordAt, type Token, tokenize } from "../../db/sql/tokens.ts";
import { sqliteDialect } from "../../db/sqlite/dialect.ts";
import type { Rule } from "../check/checker.ts";
import { literalText } from "../graph/literal-text.ts";
import { guardIneffective } from "./catalogue.ts";
import { strangersOf } from "./strangers.ts";

const ENDS_WHERE = ["group", "order", "limit", "returning", "union", "except", "intersect", ";"];

/** The alternatives of the statement's own `where`, which `or` joins outside any brackets. */
function alternativesOf(tokens: readonly Token[]): Token[][] {
  const alternatives: Token[][] = [];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const keyword = keywordAt(tokens, index);
    depth += keyword === "(" ? 1 : keyword === ")" ? -1 : 0;
    if (depth === 0 && alternatives.length > 0 && ENDS_WHERE.includes(keyword)) break;
    if (depth === 0 && keyword === (alternatives.length === 0 ? "where" : "or")) alternatives.push([]);
    else alternatives.at(-1)?.push(token);
  }
  return alternatives;
}

export const ownerFilterRule: Rule = ({ analysis, report }, node) => {
  const [sql, ...values] = analysis.asCallOf(node, "db.query", "db.one", "db.exec")?.args ?? [];
  const text = (sql && literalText(analysis, sql)) || "";
  if (!/\band\b.*\bor\b/is.test(text)) return;
  const tokens = tokenize(text, sqliteDialect);
  const marks = tokens.filter(({ kind }) => kind === "mark");
  if (marks.some((mark) => mark.text !== "?")) return;
  const valuesIn = (part: readonly Token[]) => part.flatMap((token) => values[marks.indexOf(token)] ?? []);
  const isVisitors = (part: readonly Token[]) =>
    valuesIn(part).some((value) => strangersOf(analysis).dependsOnVisitor(value));
  const [first = [], ...others] = alternativesOf(tokens);
  const hasAnd = (part: readonly Token[]) => part.some((_, index) => keywordAt(part, index) === "and");
  // Only a search is reported. An alternative such as `or is_public` or `or share_token = ?` is meant for everyone.
  const isSearch = (part: readonly Token[]) => part.some((_, index) => /^i?like$/.test(keywordAt(part, index)));
  if (
    hasAnd(first) &&
    isVisitors(first) &&
    others.some((other) => isSearch(other) && !isVisitors(other) && !hasAnd(other))
  )
    report(
      guardIneffective(
        sql.at,
        "`and` binds before `or`, so the test of the visitor does not hold for what follows `or`",
        "add brackets, as in `where owner = ? and (name like ? or email like ?)`",
      ),
    );
};
