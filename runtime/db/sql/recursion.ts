import { sqliteDialect } from "../sqlite/dialect.ts";
import { tablesIn } from "./tables.ts";
import { closingIndex, keywordAt, type Token, tokenize } from "./tokens.ts";

/** The name before `[(columns)] as [not] [materialized] (`, if that is what ends at `open`. */
function nameOfDefinition(tokens: readonly Token[], open: number): Token | undefined {
  let index = open - 1;
  while (["materialized", "not"].includes(keywordAt(tokens, index))) index--;
  if (keywordAt(tokens, index--) !== "as") return undefined;
  if (keywordAt(tokens, index) !== ")") return tokens[index];
  while (index > 0 && keywordAt(tokens, index) !== "(") index--;
  return tokens[index - 1];
}

/**
 * Makes each recursive common table expression of an SQLite statement call a function for every row, by adding a
 * recursive term that gives no rows. Recursion is the only way for a statement never to end.
 */
export function withRecursionWatched(sql: string, watcher: string): string {
  if (!/\bunion\b/i.test(sql)) return sql;
  const tokens = tokenize(sql, sqliteDialect);
  // A definition is stored as it is written.
  if (keywordAt(tokens, 0) === "create" && tokens.slice(1, 3).some(({ text }) => /^(view|trigger)$/.test(text)))
    return sql;
  const additions: [position: number, term: string][] = [];
  for (let open = 0; open < tokens.length; open++) {
    const name = keywordAt(tokens, open) === "(" ? nameOfDefinition(tokens, open) : undefined;
    if (name === undefined) continue;
    let end = closingIndex(tokens, open);
    let union = -1;
    for (let index = open + 1; index < end; index++) {
      const keyword = keywordAt(tokens, index);
      if (keyword === "(") index = closingIndex(tokens, index);
      else if (keyword === "union") union = index;
      else if (keyword === "order" || keyword === "limit") end = index;
    }
    const isItself = (table: { name: string; first: Token; last: Token }) =>
      table.first === table.last && table.name === name.text.toLowerCase();
    if (union < 0 || !tablesIn(tokens.slice(union, end)).some(isItself)) continue;
    const operator = keywordAt(tokens, union + 1) === "all" ? "union all" : "union";
    const term = ` ${operator} select * from ${sql.slice(name.start, name.end)} where ${watcher}()`;
    additions.push([tokens[end - 1].end, term]);
  }
  additions.sort(([a], [b]) => b - a);
  return additions.reduce((text, [position, term]) => text.slice(0, position) + term + text.slice(position), sql);
}
