import { getOrAdd } from "../../context/maps.ts";
import { memoized } from "../../values/memoized.ts";
import { findPlaceholders, type Placeholders } from "./placeholders.ts";
import { type TableUse, tablesIn } from "./tables.ts";
import { closingIndex, type Grammar, keywordAt, keywordsOf, splitStatements, type Token, tokenize } from "./tokens.ts";

/** What a statement does to the transaction. `end` is a commit or a rollback. */
export type Control =
  | { readonly action: "begin" | "end" | "commit and begin" }
  | { readonly action: "savepoint" | "release" | "rollback to"; readonly name: string };

/** All that is known of one statement from its text. */
export interface Statement extends Placeholders {
  /** In UTF-16 units from the start of the whole text. */
  readonly start: number;
  /** Its first keyword, past any `with` clause. */
  readonly verb: string;
  /** True only if it surely changes nothing. */
  readonly reads: boolean;
  /** An insert, update, delete or merge: the kinds whose rows are counted. */
  readonly changesRows: boolean;
  readonly tablesRead: readonly string[];
  readonly tablesWritten: readonly string[];
  /** The table that an insert adds to, as it is written. */
  readonly insertsInto: string | null;
  /** Whether an insert may update instead. */
  readonly upserts: boolean;
  /** Whether a `*` makes its columns depend on the schema. */
  readonly hasStar: boolean;
  /** Whether it sets or reads something that one connection alone has, such as a temporary table. */
  readonly isLocal: boolean;
  /** Whether it changes a connection's setting for longer than its transaction. */
  readonly changesSetting: boolean;
  readonly control: Control | null;
  /** The first of Quillo's own tables that it names, other than to read the list of migrations. */
  readonly reservedName: string | null;
}

const ROW_VERBS = ["insert", "replace", "update", "delete", "merge"];
const READ_VERBS = ["select", "values", "table", "show"];
const CHANGING_FUNCTIONS = /^(nextval|setval|set_config|pg_notify|pg_(try_)?advisory_\w+|lo_\w+)$/;
const READING_PRAGMAS = /^(table_(x?info|list)|index_(x?info|list)|foreign_key_(list|check)|(integrity|quick)_check)$/;
const READ_WHEN_BARE =
  /^(\w+_(version|list|count|size|id)|foreign_keys|journal_mode|synchronous|encoding|busy_timeout)$/;
const LOCAL_WORDS = /^(temp|temporary|attach|last_insert_rowid|changes|total_changes)$/;

function verbOf(tokens: readonly Token[]): string {
  const first = tokens.findIndex((_, index) => keywordAt(tokens, index) !== "(");
  if (keywordAt(tokens, first) !== "with") return keywordAt(tokens, first);
  for (let index = first; index < tokens.length; index++) {
    const keyword = keywordAt(tokens, index);
    if (keyword === "(") index = closingIndex(tokens, index);
    else if (ROW_VERBS.includes(keyword) || READ_VERBS.includes(keyword)) return keyword;
  }
  return "select";
}

function onlyReads(tokens: readonly Token[], verb: string, tables: readonly TableUse[]): boolean {
  if (verb === "pragma") {
    const name = keywordAt(tokens, keywordAt(tokens, 2) === "." ? 3 : 1);
    return READING_PRAGMAS.test(name) || (tokens.length === 2 && READ_WHEN_BARE.test(name));
  }
  if (!READ_VERBS.includes(verb) && verb !== "explain") return false;
  if (tables.some((table) => table.written)) return false;
  return !tokens.some((token, index) => {
    const next = keywordAt(tokens, index + 1);
    if (keywordAt(tokens, index) === "for") return ["update", "share", "no", "key"].includes(next);
    if (verb === "explain" && ["create", "execute", "refresh"].includes(keywordAt(tokens, index))) return true;
    return next === "(" && CHANGING_FUNCTIONS.test(token.text);
  });
}

function controlOf(tokens: readonly Token[], verb: string): Control | null {
  const has = (word: string) => keywordsOf(tokens).includes(word);
  const name = tokens[tokens.length - 1].text.toLowerCase();
  if (verb === "begin" || verb === "start") return { action: "begin" };
  if (verb === "savepoint" || verb === "release") return { action: verb, name };
  if (verb === "rollback" && has("to")) return { action: "rollback to", name };
  if (verb === "prepare" && keywordAt(tokens, 1) === "transaction") return { action: "end" };
  if (!["commit", "end", "rollback", "abort"].includes(verb)) return null;
  return { action: has("chain") && !has("no") ? "commit and begin" : "end" };
}

function changesSetting(tokens: readonly Token[], verb: string): boolean {
  if (verb === "set") return !["local", "transaction", "constraints"].includes(keywordAt(tokens, 1));
  if (verb === "reset" || verb === "discard") return true;
  return tokens.some(
    (token, index) =>
      token.text === "set_config" &&
      keywordAt(tokens, index + 1) === "(" &&
      keywordAt(tokens, closingIndex(tokens, index + 1) - 1) !== "true",
  );
}

/**
 * These names are refused anywhere in a statement, so that the safety of Quillo's tables and savepoints does not depend
 * on `tablesIn`.
 */
const OWN_NAMES = [
  "messages",
  "migrations",
  "queue",
  "sessions",
  "ended",
  "keys",
  "limits",
  "jobs",
  "answers",
  "changes",
  "tenants",
  "mcp_",
  "statement",
] as const;

export type OwnName = `_quillo_${(typeof OWN_NAMES)[number]}${string}`;

const isOwnName = (name: string) => OWN_NAMES.some((own) => name.startsWith(`_quillo_${own}`));

const isReserved = (token: Token) => /^_quillo_/i.test(token.text);

function reservedNameIn(tokens: readonly Token[], tables: readonly TableUse[], grammar: Grammar): string | null {
  const uses = new Map(tables.map((table) => [table.last, table]));
  const holdsCode = ["create", "do"].includes(keywordAt(tokens, 0)) && grammar.stringsHoldCode;
  for (const [index, token] of tokens.entries()) {
    const isCode = holdsCode && ["as", "do", "plpgsql"].includes(keywordAt(tokens, index - 1));
    if (isCode && (token.kind === "body" || token.kind === "string")) {
      const inner = tokenize(token.text, grammar);
      const name = reservedNameIn(inner, tablesIn(inner), grammar);
      if (name !== null) return name;
    }
    if (!isReserved(token)) continue;
    const use = uses.get(token);
    const name = token.text.toLowerCase();
    if (use === undefined && !isOwnName(name)) continue;
    const isName = token.kind === "word" || token.kind === "name" || (use !== undefined && grammar.stringsCanName);
    const isRead = use ? !use.written : keywordAt(tokens, index + 1) === ".";
    if (isName && !(isRead && name === "_quillo_migrations")) return name;
  }
  return null;
}

function describe(source: string, tokens: readonly Token[], grammar: Grammar): Statement {
  const verb = verbOf(tokens);
  const tables = tablesIn(tokens);
  const namesOf = (written: boolean) => [
    ...new Set(tables.filter((table) => table.written === written).map((table) => table.name)),
  ];
  const keywords = keywordsOf(tokens);
  const target = verb === "insert" || verb === "replace" ? tables.find((table) => table.written) : undefined;
  const reads = onlyReads(tokens, verb, tables);
  return {
    ...findPlaceholders(source, tokens, grammar),
    start: tokens[0].start,
    verb,
    reads,
    changesRows: ROW_VERBS.includes(verb),
    tablesRead: namesOf(false),
    tablesWritten: namesOf(true),
    insertsInto: target ? source.slice(target.first.start, target.last.end) : null,
    upserts: keywords.some((keyword, index) => keyword === "do" && keywords[index + 1] === "update"),
    hasStar: keywords.some((keyword, index) => keyword === "*" && keywords[index - 1] !== "("),
    isLocal: verb === "pragma" || keywords.some((keyword) => LOCAL_WORDS.test(keyword)),
    changesSetting: changesSetting(tokens, verb),
    control: controlOf(tokens, verb),
    reservedName: reservedNameIn(tokens, tables, grammar),
  };
}

const scanner = (grammar: Grammar) => (sql: string) =>
  splitStatements(tokenize(sql, grammar), grammar).map((tokens) => describe(sql, tokens, grammar));

const REMEMBERED_TEXTS = 1000;
const LONGEST_REMEMBERED = 16_384;

const rememberingScanner = (grammar: Grammar) => memoized(scanner(grammar), REMEMBERED_TEXTS);
const remembered = new Map<Grammar, (sql: string) => readonly Statement[]>();

/** The statements in a text. The same text usually gives the same objects, so they can be keys of other caches. */
export function scanSql(sql: string, grammar: Grammar): readonly Statement[] {
  if (sql.length > LONGEST_REMEMBERED) return scanner(grammar)(sql);
  return getOrAdd(remembered, grammar, rememberingScanner)(sql);
}

/** Whether a statement is short enough to be worth keeping prepared. */
export const isWorthKeeping = (statement: Statement): boolean => statement.sql.length <= LONGEST_REMEMBERED;
