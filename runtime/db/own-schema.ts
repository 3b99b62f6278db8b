// Every table that Quillo keeps for itself. To change one, append a step to it. Never edit a step that has been
// released: a database records only how many of them it has had.

import type { OwnName } from "./sql/statement.ts";

/** Its SQL must suit every engine, so the types are text, bigint and double precision. */
export interface Step {
  /** As in `create table`. After the first step, a column that is `not null` needs a default. */
  readonly columns?: readonly string[];
  /** The columns of each index. */
  readonly indexes?: readonly string[];
  /** Statements that bring existing rows up to date. */
  readonly fill?: readonly string[];
}

export interface TableDefinition {
  readonly name: OwnName;
  /** The first makes the table. Their number is its format. */
  readonly steps: readonly Step[];
  /**
   * The column, from the first step, that holds when a row expires, in milliseconds since 1970. Expired rows are
   * deleted now and then.
   */
  readonly expiry?: string;
  /** Tables of earlier releases, each with the statement that moves its rows into this one before it is dropped. */
  readonly replaces?: Readonly<Record<OwnName, string | null>>;
}

export interface OwnTable extends TableDefinition {
  /** "program": in the program's database, joining its open transaction, unless that database is per tenant. */
  readonly home: "system" | "program";
  /** False if writes need not survive a power cut. */
  readonly durable?: boolean;
}

export const MIGRATIONS: TableDefinition = {
  name: "_quillo_migrations",
  steps: [{ columns: ["name text primary key", "sha256 text not null"] }],
};

export const SESSIONS: OwnTable = {
  name: "_quillo_sessions",
  home: "system",
  expiry: "expires",
  steps: [
    {
      columns: [
        "hash text primary key",
        "tenant text not null",
        "family text not null",
        `"user" text`,
        "data text not null",
        "created bigint not null",
        "seen bigint not null",
        "expires bigint not null",
        "has_max_age bigint not null",
        "ip text",
        "agent text",
      ],
      indexes: ["family", `"user"`],
    },
  ],
};

export const ENDED_SESSIONS: OwnTable = {
  name: "_quillo_ended",
  home: "system",
  expiry: "expires",
  steps: [{ columns: ["subject text primary key", "ended bigint not null", "spared text", "expires bigint not null"] }],
};

export const TOKENS: OwnTable = {
  name: "_quillo_mcp_tokens",
  home: "program",
  expiry: "expires",
  steps: [
    {
      columns: [
        "id text primary key",
        "signature text not null unique",
        `"user" text not null`,
        "maker text",
        "tenant text not null",
        "family text not null",
        "made bigint not null",
        "expires bigint not null",
        "last_used bigint",
        "details text not null",
        "seal text not null",
      ],
      indexes: [`"user"`, "maker", "family"],
    },
  ],
};

const INTO_KEYS = "insert into _quillo_keys (key, value, expires)";
const UNLESS_THERE = "on conflict (key) do nothing";

/** Each `value` is JSON. */
export const KEYS: OwnTable = {
  name: "_quillo_keys",
  home: "system",
  expiry: "expires",
  steps: [{ columns: ["key text primary key", "value text not null", "expires bigint not null"] }],
  replaces: {
    // Adding quotes is enough to make JSON of a `client:` or `state:` row, since neither holds anything to escape.
    _quillo_mcp_ledger: `${INTO_KEYS} select id, '"' || content || '"', expires from _quillo_mcp_ledger
      where id like 'client:%' or id like 'state:%' ${UNLESS_THERE}`,
    _quillo_limits: `${INTO_KEYS} select 'limit:' || key,
      '{"shortestMs":' || shortest || ',"longestMs":' || longest || ',"buckets":' || buckets || '}', expires
      from _quillo_limits where true ${UNLESS_THERE}`,
    _quillo_jobs: `${INTO_KEYS} select 'job:' || name, cast(due as text), due + 31536000000 from _quillo_jobs
      where true ${UNLESS_THERE}`,
  },
};

/** Each row's `expires` is greater than that of every earlier row, so readers also use it as their position. */
export const MESSAGES: OwnTable = {
  name: "_quillo_messages",
  home: "system",
  durable: false,
  expiry: "expires",
  steps: [{ columns: ["expires bigint not null", "sender text not null", "body text not null"] }],
  replaces: { _quillo_changes: null },
};

/**
 * The names that `new_tenant` is setting up. Unlike a lease, an expired claim stays, to show that a half-made database
 * needs removing.
 */
export const TENANT_CLAIMS: OwnTable = {
  name: "_quillo_tenants",
  home: "system",
  steps: [{ columns: ["name text primary key", "holder text not null", "busy_until bigint not null"] }],
};

export const QUEUE: OwnTable = {
  name: "_quillo_queue",
  home: "program",
  steps: [
    {
      columns: [
        "id text primary key",
        "name text not null",
        "file text not null",
        "arguments text not null",
        "tenant text",
        // A hash of the tenant, the function and the option `key`. A dead job has none.
        "key text unique",
        // When a worker may next take it: while it runs, that is the end of its lease. Null for a dead job.
        "run_at bigint",
        "worker text",
        "retries bigint not null",
        "starts bigint not null default 0",
        "failures bigint not null default 0",
        "error text",
        "failed_at bigint",
        // Set until the transaction that added it, in a tenant's own database, is known to have committed.
        "staged text",
      ],
      indexes: ["run_at, id"],
    },
  ],
};

/** In a tenant's own database: the staged jobs whose transactions committed. */
export const QUEUE_RECEIPTS: OwnTable = {
  name: "_quillo_queue_receipts",
  home: "program",
  steps: [{ columns: ["id text primary key"] }],
};

/** The answers of `idempotent`, in the database that its function writes to. */
export const ANSWERS: OwnTable = {
  name: "_quillo_answers",
  home: "program",
  expiry: "expires",
  steps: [{ columns: ["id text primary key", "sealed text not null", "expires bigint not null"] }],
};
