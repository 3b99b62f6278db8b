import { keywordAt, type Token } from "./tokens.ts";

export interface TableUse {
  /** In lower case, without its schema. */
  readonly name: string;
  readonly written: boolean;
  /** Its tokens, with the schema's. */
  readonly first: Token;
  readonly last: Token;
}

const words = (list: string) => new Set(list.split(" "));

/** These words end a list of tables: a later comma does not introduce another. */
const ENDS_LIST = words(
  "where group order limit offset having window union intersect except select set values returning for ; do add",
);

/** What may stand between a keyword and the table that it takes. */
const BEFORE_NAME = words("only lateral if not exists table concurrently");

const QUERY_OPENERS = words("select with values");

/** After one of these, `update` names an event or a lock, not a table. */
const BEFORE_OTHER_UPDATE = words("do for key on before after of or then grant revoke ,");

type Expected = "read" | "written" | null;

/** Whether a table's name comes after this keyword, and how that table is used. */
function introduced(tokens: readonly Token[], index: number): Expected {
  const before = keywordAt(tokens, index - 1);
  const verb = keywordAt(tokens, 0);
  switch (keywordAt(tokens, index)) {
    case "from":
      return before === "distinct" ? null : before === "delete" ? "written" : "read";
    case "join":
      return "read";
    case "using":
    case "in":
      return keywordAt(tokens, index + 1) === "(" ? null : "read";
    case "into":
    case "references":
      return "written";
    case "truncate":
    case "copy":
      return index === 0 ? "written" : null;
    case "update":
      return BEFORE_OTHER_UPDATE.has(before) ? null : "written";
    case "table":
      return ["create", "alter", "drop", "lock"].includes(verb) ? "written" : "read";
    case "view":
    case "index":
    case "trigger":
      return index <= 3 && ["create", "alter", "drop", "refresh"].includes(verb) ? "written" : null;
    case "to":
      return before === "rename" ? "written" : null;
    case "on":
      return isSubjectOfDefinition(tokens, index) ? "written" : null;
    default:
      return null;
  }
}

/** The `on` of `create index ... on t` or `create trigger ... on t`. */
function isSubjectOfDefinition(tokens: readonly Token[], index: number): boolean {
  if (keywordAt(tokens, 0) !== "create") return false;
  if (![1, 2, 3].some((at) => ["index", "trigger"].includes(keywordAt(tokens, at)))) return false;
  return tokens.findIndex((_, at) => keywordAt(tokens, at) === "on") === index;
}

// SQLite takes a 'string' as a name wherever only a name can stand.
const canName = (token: Token | undefined) => ["word", "name", "string"].includes(token?.kind ?? "");

/** The tables that a statement names. It errs towards too many: a common table expression counts as one. */
export function tablesIn(tokens: readonly Token[]): TableUse[] {
  const uses: TableUse[] = [];
  /** For each open bracket, what a comma there introduces. */
  const lists: Expected[] = [null];
  let expected: Expected = null;
  for (let index = 0; index < tokens.length; index++) {
    const keyword = keywordAt(tokens, index);
    const top = lists.length - 1;
    if (keyword === "(") lists.push(expected);
    else if (keyword === ")") {
      if (top > 0) lists.pop();
      expected = null;
    } else if (keyword === ",") expected = lists[top];
    else if (expected && keyword === "or") index++;
    else if (expected && BEFORE_NAME.has(keyword)) continue;
    else if (expected && canName(tokens[index]) && !QUERY_OPENERS.has(keyword) && keyword !== "on") {
      const first = tokens[index];
      while (keywordAt(tokens, index + 1) === "." && canName(tokens[index + 2])) index += 2;
      const last = tokens[index];
      uses.push({ name: last.text.toLowerCase(), written: expected === "written", first, last });
      expected = null;
    } else {
      expected = introduced(tokens, index);
      const takesList = ["from", "using", "truncate"].includes(keyword) || (keyword === "table" && index === 1);
      if (expected && takesList) lists[top] = expected;
      else if (ENDS_LIST.has(keyword) || QUERY_OPENERS.has(keyword)) lists[top] = null;
      // `extract(year from ...)` and `trim('x' from ...)` take values.
      if (keyword === "from" && top > 0 && isInsideCall(tokens, index)) expected = lists[top] = null;
    }
  }
  return uses;
}

const CALLS_WITH_FROM = words("extract substring trim overlay");

function isInsideCall(tokens: readonly Token[], from: number): boolean {
  for (let index = from, depth = 0; index > 0; index--) {
    const keyword = keywordAt(tokens, index);
    if (keyword === ")") depth++;
    else if (depth === 0 && keyword === "select") return false;
    else if (keyword === "(" && depth-- === 0) return CALLS_WITH_FROM.has(keywordAt(tokens, index - 1));
  }
  return false;
}
