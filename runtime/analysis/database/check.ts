// Reports the SQL that every database which the program may be on would refuse.

import type { SqlProblem } from "../../context/sql-inspection.ts";
import { DatabaseError } from "../../db/errors.ts";
import { fillPlaceholders } from "../../db/sql/placeholders.ts";
import { type Statement, scanSql } from "../../db/sql/statement.ts";
import { keywordAt, type Token, tokenize } from "../../db/sql/tokens.ts";
import type { Expr, Span } from "../../syntax/ast.ts";
import type { Diagnostic } from "../../syntax/diagnostic.ts";
import { plainItems } from "../../syntax/nodes.ts";
import { mapFrom } from "../../values/map.ts";
import type { Checker } from "../check/checker.ts";
import { nearName } from "../check/near.ts";
import type { CallShape } from "../program/calls.ts";
import { branchesOf } from "../program/exits.ts";
import { MAP } from "../program/kinds.ts";
import * as problems from "./catalogue.ts";
import type { PossibleDatabase } from "./known-database.ts";
import { checkCallbacks, checkSwitchesInMarkup } from "./row-uses.ts";
import type { Site } from "./sites.ts";
import { GAP, Locator, type WrittenText } from "./texts.ts";

const MAX_LISTED = 30;
const KEYWORDS = [
  ..."select from where order group having limit offset join returning".split(" "),
  ..."insert into values update set delete create table".split(" "),
];

const listed = (names: readonly string[]) =>
  names.slice(0, MAX_LISTED).join(", ") + (names.length > MAX_LISTED ? ", ..." : "");

/** One statement of a call's SQL, on one database. */
class StatementCheck {
  /**
   * The tokens of the statement as written. The engine saw other placeholders, so its offsets differ, but its tokens
   * match these one to one.
   */
  private readonly tokens: readonly Token[];

  constructor(
    private readonly checker: Checker,
    private readonly database: PossibleDatabase,
    private readonly statement: Statement,
    text: WrittenText,
    private readonly locate: (start: number, end: number) => Span,
  ) {
    const { length } = tokenize(statement.sql, database.dialect);
    this.tokens = tokenize(text.text, database.dialect)
      .filter(({ start }) => start >= statement.start)
      .slice(0, length);
  }

  private spanOf(index: number | null): Span {
    const { tokens } = this;
    return this.locate(tokens[index ?? 0].start, tokens[index ?? tokens.length - 1].end);
  }

  /** The token at an offset into what the engine was given. */
  private indexAt(offset: number | null): number | null {
    if (offset === null) return null;
    return Math.max(
      0,
      tokenize(this.statement.sql, this.database.dialect).findLastIndex(({ start }) => start <= offset),
    );
  }

  explain({ kind, message, offset }: SqlProblem): Diagnostic | null {
    if (kind === "unsure") return null;
    const { tokens, database, statement } = this;
    let index = this.indexAt(offset);
    if (kind === "invalid" || index === null) {
      // In `select name form t`, `form` parses as an alias and `t` is refused. So the typo may be in the word before.
      const suspects =
        index === null || !/syntax/.test(message) ? [] : [index, index - 1].map((at) => keywordAt(tokens, at));
      const near = suspects
        .map((word) => (word.length < 3 || KEYWORDS.includes(word) ? null : nearName(word, KEYWORDS)))
        .find(Boolean);
      if (kind !== "invalid" && !database.plan.isWhole) return null;
      return problems.sqlInvalid(this.spanOf(index), database.dialect.name, message, near ?? null);
    }
    // PostgreSQL points at the start of `p.name`, and SQLite at its end.
    let first = index;
    while (first >= 2 && keywordAt(tokens, first - 1) === ".") first -= 2;
    while (keywordAt(tokens, index + 1) === "." && tokens[index + 2]) index += 2;
    const name = tokens[index].text;
    if (name === "*") return problems.sqlInvalid(this.spanOf(first), database.dialect.name, message, null);
    const tables = database.inspection.tables.filter((table) => !table.name.startsWith("_quillo_"));
    if (kind === "table") {
      const names = tables.map((table) => table.name);
      const near = nearName(name, names);
      // With no migrations, another program may have made the table. So it is reported only if its name is close to a
      // known one.
      if (!near && !database.plan.isWhole && !this.checker.database.startsEmpty) return null;
      return problems.sqlTableUnknown(this.spanOf(index), name, near, `its tables are ${listed(names)}`);
    }
    const used = [...statement.tablesRead, ...statement.tablesWritten];
    const columns = tables.filter((table) => used.includes(table.name.toLowerCase())).flatMap((table) => table.columns);
    const names = [...new Set(columns.map((column) => column.name))];
    const isQuoted = tokens[index].kind === "name" && first === index;
    const written = tokens.slice(first, index + 1).map((token) => token.text);
    const unknown = (near: string | null, hint: string | null) =>
      problems.sqlColumnUnknown(this.spanOf(index), written.join(""), near, hint);
    if (first < index && names.includes(name))
      return unknown(null, `\`${tokens[index - 2].text}\` is not the name or the alias of a table that has it`);
    const hint = isQuoted ? "text goes in single quotes" : names.length > 0 ? `the columns are ${listed(names)}` : null;
    return unknown(nearName(name, names), hint);
  }

  prepared({ role }: Site): Diagnostic | null {
    const report = this.database.reportOn(this.statement);
    if (report === null || "problem" in report) return report && this.explain(report.problem);
    const names = role === "rows" || role === "first-row" ? report.columns.map(({ name }) => name) : [];
    const repeated = names.find((name, index) => names.indexOf(name) < index);
    return repeated === undefined ? null : problems.sqlColumnRepeated(this.spanOf(null), repeated);
  }

  /** Fills the placeholders as a run would, from stand-ins for the values. */
  filled(values: readonly Expr[]): Diagnostic | null {
    const { slots, count } = this.statement;
    const type = values.length === 1 ? this.checker.typer.of(values[0]) : null;
    const keys = type?.fields ? [...type.fields.keys()] : slots.map(String);
    const standIns = type && type.kinds & MAP ? [mapFrom(keys.map((key) => [key, null]))] : values.map(() => null);
    try {
      fillPlaceholders(this.statement, standIns);
      return null;
    } catch (thrown) {
      if (!(thrown instanceof DatabaseError)) throw thrown;
      const missing = slots.find((slot) => typeof slot === "string" && !keys.includes(slot)) as string | undefined;
      if (missing === undefined && values.length > count && count > 0)
        return problems.sqlValuesMismatch(values[count].at, thrown.payload, null);
      const marks = [...this.tokens.keys()].filter((index) => this.tokens[index].kind === "mark");
      const index = missing ? marks.find((at) => this.tokens[at].text.slice(1) === missing) : marks[values.length];
      return problems.sqlValuesMismatch(
        this.spanOf(index ?? null),
        thrown.payload,
        missing ? nearName(missing, keys) : null,
      );
    }
  }
}

/** Each list of values that the call is written to give its statement. */
function valuesOf({ role, texts }: Site, { args }: CallShape): (readonly Expr[])[] {
  // Where the SQL varies, its values may vary with it.
  if (texts.length !== 1) return [];
  if (role !== "count-for-each") return [args.slice(1)];
  const rows = args[1]?.kind === "list" ? args[1].items : args[1]?.kind === "for" ? branchesOf(args[1].body) : [];
  return rows.map((row) => (row?.kind === "list" ? plainItems(row) : null)).filter((values) => values !== null);
}

export function checkAgainstSchema(checker: Checker): void {
  const { analysis, database: known, report } = checker;
  const locator = new Locator(analysis);
  const checkOf = (database: PossibleDatabase, statement: Statement, text: WrittenText, otherwise: Span) =>
    new StatementCheck(
      checker,
      database,
      statement,
      text,
      (start, end) => locator.spanOf(text, start, end) ?? otherwise,
    );
  const reportIfAllAgree = (verdicts: readonly (readonly Diagnostic[])[]) => {
    if (verdicts.length === 0 || verdicts.some((found) => found.length === 0)) return;
    // Every engine refused it. Report from one that could parse it, since the statement was probably written for that
    // one.
    const understood = verdicts.find((found) => found.every(({ code }) => code !== problems.sqlInvalid.code));
    (understood ?? verdicts[0]).forEach(report);
  };

  for (const site of known.sites.values()) {
    const call = site.call as CallShape;
    for (const text of site.texts.filter((one) => !one.text.includes(GAP))) {
      const verdictOn = (database: PossibleDatabase) =>
        scanSql(text.text, database.dialect).flatMap((statement, _, { length }) => {
          const check = checkOf(database, statement, text, call.args[0].at);
          const lists = length === 1 ? valuesOf(site, call) : [];
          return check.prepared(site) ?? lists.flatMap((values) => check.filled(values) ?? []);
        });
      const verdicts = known.possible.map(verdictOn);
      const isForeign = verdicts.flat().some(({ code }) => code === problems.sqlInvalid.code);
      if (!isForeign || !known.suitsAnotherEngine(text.text)) reportIfAllAgree(verdicts);
    }
  }

  if (known.possible.length > 0) {
    checkCallbacks(checker);
    checkSwitchesInMarkup(checker);
    return;
  }
  const whyRefused = (database: PossibleDatabase) => {
    const { inspection, plan, dialect } = database;
    if (!inspection.refusal) return [];
    const { sql, problem } = inspection.refusal;
    const migration = plan.migrations.get(sql);
    // A table that a migration misses may have been made elsewhere.
    if (migration?.site.call && (problem.kind === "invalid" || problem.kind === "column"))
      return [problems.migrationRefused(migration.site.call.node.at, dialect.name, migration.path, problem.message)];
    const written = problem.kind === "invalid" && plan.written.get(sql);
    if (!written) return [];
    const check = checkOf(database, written.statement, written.text, written.text.parts[0].node.at);
    return [check.explain(problem) as Diagnostic];
  };
  reportIfAllAgree(known.refused.map(whyRefused));
}
