// What kind of write a piece of SQL is, for the hints of MCP tools. Triggers and rules are not seen.

import { ENGINES } from "../engines.ts";
import { scanSql } from "./statement.ts";
import { keywordsOf, tokenize } from "./tokens.ts";

const OVERWRITING = new Set(["update", "delete", "merge", "replace", "setval"]);

/** True only if the SQL surely leaves every existing row as it is. */
export function onlyInserts(sql: string): boolean {
  // `replace(name, 'a', 'b')` is a function on text.
  const overwrites = (words: string[]) =>
    words.some((word, index) => OVERWRITING.has(word) && !(word === "replace" && words[index + 1] === "("));
  return ENGINES.every(
    ({ dialect }) =>
      scanSql(sql, dialect).every(({ verb, reads }) => reads || verb === "insert") &&
      !overwrites(keywordsOf(tokenize(sql, dialect))),
  );
}

const VALUE = `(?:-? ?value|null|true|false)`;
const ASSIGNMENT = `name = ${VALUE}`;
const CONDITION = `name (?:=|<|>|< =|> =|<=|>=|is|is not) ${VALUE}`;
const WHERE = `(?: where ${CONDITION}(?: (?:and|or) ${CONDITION})*)?`;
const SETTLING = new RegExp(
  `^(?:delete from name|update name set ${ASSIGNMENT}(?: , ${ASSIGNMENT})*)${WHERE}(?: returning (?:name|\\*)(?: , name)*)?(?: ;)?$`,
);
const KEPT_WORDS = /^(?:delete|from|update|set|where|and|or|is|not|null|true|false|returning)$/;

/**
 * True only if running it a second time, with the same values, surely changes nothing more: one plain delete or update,
 * such as `update notes set title = ? where id = ?`, with no arithmetic, function, subquery or limit.
 */
export function isRepeatable(sql: string): boolean {
  return ENGINES.every(({ dialect }) => {
    const outline = tokenize(sql, dialect).map(({ kind, text }) => {
      if (kind === "symbol" || (kind === "word" && KEPT_WORDS.test(text))) return text;
      return kind === "name" || (kind === "word" && !/^\d/.test(text)) ? "name" : "value";
    });
    return SETTLING.test(outline.join(" "));
  });
}
