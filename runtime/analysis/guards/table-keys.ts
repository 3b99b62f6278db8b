// Writes that get round a key or a constraint which the program's own schema declares.

import { getOrAdd } from "../../context/maps.ts";
import type { TableShape } from "../../context/sql-inspection.ts";
import { closingIndex, keywordAt, tokenize } from "../../db/sql/tokens.ts";
import { sqliteDialect } from "../../db/sqlite/dialect.ts";
import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { argumentsIn, type Clauses, columnNamed, statementsAt } from "../database/clauses.ts";
import { joinedPieces } from "../flow/addresses.ts";
import { holdsFilename } from "../flow/upload-names.ts";
import { runs } from "../graph/graph.ts";
import { definitionOf, fixedValue } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing } from "../program/parents.ts";
import { conflictLoses, sessionOutlivesUser } from "./catalogue.ts";
import { supplierOf } from "./matches.ts";
import { functionsWith } from "./roles.ts";
import { askedForChanges } from "./transactions.ts";
import { visitorsReach } from "./visitors.ts";

/** A statement that runs while the program serves, on a table that the check knows. */
interface Write {
  readonly call: Node;
  readonly statement: Clauses;
  readonly table: TableShape;
}

export function checkTableKeys(checker: Checker): void {
  const { analysis, database } = checker;
  const tables = new Map(database.tables.map((table) => [table.name.toLowerCase(), table]));
  const writes = [...database.sites.keys()].flatMap((call) =>
    statementsAt(analysis, call).flatMap((statement) => {
      const table = tables.get(`${statement.written}`);
      return table && enclosing(analysis, call, "function") ? { call, statement, table } : [];
    }),
  );
  for (const write of writes.filter(({ statement }) => ["insert", "replace"].includes(statement.verb))) {
    if (!takesInput(analysis, write)) continue;
    checkConflictClause(checker, write);
    checkUploadBefore(checker, write);
  }
  checkDeletedUsers(checker, writes);
}

/** A program's own rows, such as the ones that it starts with, are its own to replace. */
function takesInput(analysis: ProgramAnalysis, { call, statement }: Write): boolean {
  const values = argumentsIn(statement.whole);
  if (values.some((value) => supplierOf(analysis, value) === "request")) return true;
  return values.length > 0 && analysis.graph.edgesAt(call).some(visitorsReach(analysis));
}

function wordsInChecks({ definition = "" }: TableShape): string[] {
  const tokens = tokenize(definition, sqliteDialect);
  return [...tokens.keys()]
    .filter((index) => keywordAt(tokens, index) === "check")
    .flatMap((index) => tokens.slice(index + 1, closingIndex(tokens, index + 1)).map(({ text }) => text));
}

/** SQLite's `or replace` and `or ignore` do more than those who write them mean. */
function checkConflictClause({ analysis, report }: Checker, { call, statement, table }: Write): void {
  const stored = statement.stores.flatMap(({ column, value }) =>
    value.text === "null" ? [] : (columnNamed(table, column) ?? []),
  );
  const given = (table.uniqueKeys ?? []).filter((key) => key.every((column) => stored.includes(column)));
  // A key that holds all the columns of another finds no row that the other does not.
  const keys = given
    .toSorted((a, b) => a.length - b.length)
    .filter((key, index, all) => !all.slice(0, index).some((other) => other.every((column) => key.includes(column))));
  if (/^(?:insert or )?replace /.test(statement.whole.text) && keys.length > 1)
    report(
      conflictLoses(
        call.at,
        `\`replace\` deletes each row that has the same ${keys.map((key) => `\`${key.join(", ")}\``).join(" or ")}, whoever it belongs to`,
        "write `on conflict (...) do update set ...` for the one key that you mean",
      ),
    );
  const ignoresUnasked = statement.whole.text.startsWith("insert or ignore ") && !askedForChanges(analysis).has(call);
  if (ignoresUnasked && wordsInChecks(table).some((word) => stored.includes(word)))
    report(
      conflictLoses(
        call.at,
        `\`or ignore\` also skips a row that a \`check\` of \`${table.name}\` refuses, and nothing asks whether it did`,
        "to skip only duplicates, end the insert with `on conflict do nothing`",
      ),
    );
}

/** Where a unique column names a file, the upload has replaced that file before the insert can refuse its row. */
function checkUploadBefore({ analysis, report }: Checker, { call, statement, table }: Write): void {
  const fn = enclosing(analysis, call, "function");
  if (
    fn?.kind !== "function" ||
    !statement.whole.text.startsWith("insert into ") ||
    statement.whole.words.includes("conflict")
  )
    return;
  const isUnique = (column: string | number) =>
    table.uniqueKeys?.some((key) => `${key}` === columnNamed(table, column));
  const names = statement.stores.flatMap(({ column, value }) => (isUnique(column) ? argumentsIn(value) : []));
  const textOf = (value: Expr | string) => (typeof value === "string" ? null : analysis.names.textAt(value.at));
  // `save_upload` itself keeps a file whose name is sure to be the upload's own.
  const isVisitorsChoice = (name: Expr) =>
    supplierOf(analysis, name) === "request" &&
    (definitionOf(analysis, name).kind === "logical" || !holdsFilename(analysis, name));
  for (const node of names.length > 0 ? findOwn(fn.body, ({ at }) => at.end <= call.at.start) : []) {
    const [, path, options] = analysis.asCallOf(node, "save_upload")?.args ?? [];
    if (!path || options) continue;
    const pieces = [path, ...(joinedPieces(analysis, fixedValue(analysis, path) ?? path) ?? [])].map(textOf);
    if (names.some((name) => pieces.includes(textOf(name)) && isVisitorsChoice(name)))
      report(
        conflictLoses(
          node.at,
          `this replaces the file of an earlier row before \`${table.name}\` can refuse the new one`,
          "pass `{ replace: false }`, or insert the row first",
        ),
      );
  }
}

const HOLDS_USERS = /^(?:users?|accounts?|people|members|customers)$/;

/** A session holds only its user's key. Once that key is given out again, the session is the next person's. */
function checkDeletedUsers({ analysis, database, report }: Checker, writes: readonly Write[]): void {
  const deletes = writes.filter(
    ({ statement }) => statement.verb === "delete" && HOLDS_USERS.test(`${statement.written}`),
  );
  if (deletes.length === 0) return;
  const statements = [...database.sites.keys()].flatMap((call) => statementsAt(analysis, call));
  const enders = functionsWith(analysis, (node) => analysis.asCallOf(node, "end_sessions"));
  const endsSessions = analysis.graph.reachedFrom([...enders], runs);
  const keys = new Map<TableShape, string>();
  for (const { call, statement, table } of deletes) {
    const key = getOrAdd(keys, table, () => keyInSession(analysis, statements, `${statement.written}`) ?? "");
    const column = table.columns.find(({ name }) => name.toLowerCase() === key);
    if (!column || endsSessions.has(enclosing(analysis, call, "function") as FunctionNode)) continue;
    // Without `autoincrement`, SQLite gives a new row the highest id plus one.
    const reusesIds = column.type === "integer" && !/\bautoincrement\b/i.test(table.definition ?? "autoincrement");
    if (key === "id" ? reusesIds : table.uniqueKeys?.some((unique) => `${unique}` === key))
      report(sessionOutlivesUser(call.at, column.name));
  }
}

/** The column by which the program finds the visitor's own row in a table. */
function keyInSession(analysis: ProgramAnalysis, statements: readonly Clauses[], table: string): string | undefined {
  const isUser = (written: Expr) => {
    const value = definitionOf(analysis, written);
    const user = value.kind === "logical" ? value.left : value;
    return user.kind === "field" && user.name === "user" && supplierOf(analysis, user) === "visitor";
  };
  const conditions = statements.flatMap(({ tables, where }) => (`${tables}` === table ? where.flat() : []));
  return conditions.find((one) => /^(?:id|name|username|email) = \?$/.test(one.text) && argumentsIn(one).some(isUser))
    ?.words[0];
}
