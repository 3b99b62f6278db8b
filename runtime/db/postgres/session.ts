import type { PostgresQuery } from "../../context/host-database.ts";
import { getOrAdd } from "../../context/maps.ts";
import { DatabaseError } from "../errors.ts";
import { quotedName } from "../sql/names.ts";
import type { Statement } from "../sql/statement.ts";
import { keywordsOf, tokenize } from "../sql/tokens.ts";
import { postgresDialect } from "./dialect.ts";

// Behind a transaction pooler such as PgBouncer, each transaction may get another server session, which other clients
// use too. So Quillo neither relies on a session's state nor leaves any behind.

/** Values are read and written as text, so these must not depend on how a server or a role was set up. */
const TEXT_SETTINGS = {
  datestyle: "ISO",
  bytea_output: "hex",
  extra_float_digits: "3",
  standard_conforming_strings: "on",
};

const setText = (isLocal: string) =>
  Object.entries(TEXT_SETTINGS).map(([name, value]) => `set_config('${name}', '${value}', ${isLocal})`);

/**
 * The first query of a connection. It finds out whether there is a pooler, and makes the settings last only if there is
 * none. A pooler gives itself away by sending a made-up process id on connecting.
 */
export function settingsForSession(processId: number): PostgresQuery {
  return {
    sql: `select pg_backend_pid() = $1, ${setText("pg_backend_pid() <> $1")}`,
    values: [String(processId)],
  };
}

const SET_PATH = "set_config('search_path', $1, true)";
const PATH_ONLY = `select ${SET_PATH}`;
const TEXT_ONLY = `select ${setText("true")}`;
const TEXT_AND_PATH = `${TEXT_ONLY}, ${SET_PATH}`;

/** What opens each transaction, and each statement outside one, in the same round trip. */
export function settingsForTransaction(schema: string | null, ownsSession: boolean): PostgresQuery[] {
  if (schema === null) return ownsSession ? [] : [{ sql: TEXT_ONLY }];
  return [{ sql: ownsSession ? PATH_ONLY : TEXT_AND_PATH, values: [quotedName(schema)], keep: true }];
}

/** One tenant's temporary table would hide the next tenant's table of that name. */
export const DISCARD_TEMPORARY: PostgresQuery = { sql: "discard temp" };

/** Undoes a `set` or a `create temp table`. Deferred constraints are checked first, while they are still in force. */
export const CLEAN_SESSION: readonly PostgresQuery[] = [
  { sql: "set constraints all immediate" },
  { sql: "reset session authorization" },
  { sql: "reset all" },
  DISCARD_TEMPORARY,
];

interface SessionUse {
  /**
   * The session state that the statement leaves. "setting" is a `set` or a temporary table, which can be reset when the
   * transaction ends. "lasting" is meant to outlive it.
   */
  readonly leaves: "nothing" | "setting" | "lasting";
  /** Whether the server refuses it inside a transaction. */
  readonly standsAlone: boolean;
}

const SESSION_LOCK = /^pg_(try_)?advisory_lock(_shared)?$/;

function findSessionUse({ sql, verb, changesSetting }: Statement): SessionUse {
  const words = keywordsOf(tokenize(sql, postgresDialect));
  const follows = (first: RegExp, second: RegExp) =>
    words.some((word, index) => first.test(word) && second.test(words[index + 1] ?? ""));
  const lasts =
    verb === "listen" ||
    (verb === "prepare" && words[1] !== "transaction") ||
    (verb === "declare" && follows(/^with$/, /^hold$/)) ||
    follows(SESSION_LOCK, /^\($/);
  const isTemporary = follows(/^(create|replace|local|global|into)$/, /^temp(orary)?$/) && verb !== "insert";
  const isConcurrent = /^(create|drop|reindex|alter)$/.test(verb) && words.includes("concurrently");
  return {
    leaves: lasts ? "lasting" : changesSetting || isTemporary ? "setting" : "nothing",
    standsAlone: isConcurrent || verb === "vacuum",
  };
}

const sessionUses = new WeakMap<Statement, SessionUse>();

export const sessionUseOf = (statement: Statement): SessionUse => getOrAdd(sessionUses, statement, findSessionUse);

const POOLER = "the URL leads to a connection pooler, which passes the session on after each transaction";

/** Throws if the statement cannot do what it says through a pooler. */
export function checkForPooler(statement: Statement, isInTransaction: boolean, schema: string | null): void {
  const { leaves, standsAlone } = sessionUseOf(statement);
  if (leaves === "lasting") {
    throw new DatabaseError(
      `${POOLER}, so it cannot keep a lock, a cursor, a prepared statement or a \`listen\`: for a lock, use pg_advisory_xact_lock`,
    );
  }
  if (leaves === "setting" && !isInTransaction)
    throw new DatabaseError(`${POOLER}: use \`set\` and temporary tables inside \`db.transaction\``);
  if (standsAlone && schema !== null && !isInTransaction)
    throw new DatabaseError(
      `${POOLER}, so this statement cannot be given its schema: run it with the server's own URL`,
    );
}
