// Servers as people run them: every default on, the log included, and writes that are on the disk when answered.

import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { partOf, SCHEMA, SQL } from "../programs/defaults/sql.mjs";
import Sqlite from "../support/better-sqlite.mjs";
import { testSupport } from "../support/bundled.mjs";
import { median } from "../support/interleave.mjs";
import { compareUnderLoad, describeLoad, openConnection, prepare, startQuillo, startServer } from "../support/load.mjs";
import { temporaryFolder } from "../support/temporary-folder.mjs";

const FASTIFY = fileURLToPath(new URL("../programs/defaults/fastify.mjs", import.meta.url));

const QUILLO_SOURCE = `db.open(env("DATABASE"))
route GET /parts/:id(int) = db.one("${SQL.one}", id)?
route GET /parts = db.query("${SQL.many}")?
route POST /notes { json: { text: str } } = { added: db.exec("${SQL.add}", text)?.changes }
route GET /slow/:bound(int) = db.one("${SQL.slow}", bound)?`;

const IDS = Array.from({ length: 1000 }, (_, index) => index + 1);
const NOTE = prepare("POST", "/notes", { "content-type": "application/json" }, '{"text":"call the supplier"}');

/** `exchanges` are a request and the body that must answer it. The targets are for SQLite. */
const WORKS = [
  {
    work: "one row by its key, as JSON",
    exchanges: IDS.map((id) => [prepare("GET", `/parts/${id}`), JSON.stringify(partOf(id))]),
    count: 15_000,
    atLeast: 1.5,
  },
  {
    work: "1,000 rows as JSON",
    exchanges: [[prepare("GET", "/parts"), JSON.stringify(IDS.map(partOf))]],
    count: 800,
    atLeast: 1.5,
  },
  { work: "a committed insert", exchanges: [[NOTE, '{"added":1}']], count: 4000, atLeast: 3 },
];

async function throughputRow(engine, servers, { work, exchanges, count, atLeast }) {
  const exchange = async (ask, index) => {
    const [request, body] = exchanges[index % exchanges.length];
    assert.equal((await ask(request)).body, body);
  };
  const contenders = Object.entries(servers).map(([name, server]) => [name, { server, work: exchange }]);
  const { Quillo, Fastify } = await compareUnderLoad(Object.fromEntries(contenders), { count });
  return {
    work: `${work}, on ${engine}`,
    measure: "requests a second, against Fastify",
    ratio: Quillo.perSecond / Fastify.perSecond,
    target: engine === "SQLite" ? { atLeast } : undefined,
    detail: `${describeLoad("Quillo", Quillo)}; ${describeLoad("Fastify", Fastify)}`,
  };
}

async function timed(connection, path) {
  const started = performance.now();
  assert.equal((await connection.ask(prepare("GET", path))).status, 200);
  return performance.now() - started;
}

/** The longest that a quick request waits while a query of about a second runs. Gives the median of three such. */
async function longestWait({ port }) {
  const [slow, quick] = await Promise.all([openConnection(port), openConnection(port)]);
  await timed(slow, "/slow/1");
  const bound = Math.ceil((5 * 1000) / (await timed(slow, "/slow/5")));
  const waits = [];
  for (let round = 0; round < 3; round++) {
    let isRunning = true;
    const running = timed(slow, `/slow/${bound}`).finally(() => {
      isRunning = false;
    });
    let longest = 0;
    while (isRunning) {
      longest = Math.max(longest, await timed(quick, "/parts/1"));
      await setTimeout(20);
    }
    await running;
    waits.push(longest);
  }
  for (const connection of [slow, quick]) connection.close();
  return median(waits);
}

/** `newDatabase` gives the target of one that holds the schema. */
async function race(engine, newDatabase) {
  const servers = {};
  try {
    servers.Quillo = await startQuillo(QUILLO_SOURCE, { env: { DATABASE: await newDatabase() }, logs: true });
    servers.Fastify = await startServer([FASTIFY], { env: { DATABASE: await newDatabase() } });
    const rows = [];
    for (const work of WORKS) rows.push(await throughputRow(engine, servers, work));
    const [ours, theirs] = [await longestWait(servers.Quillo), await longestWait(servers.Fastify)];
    rows.push({
      work: `a quick request behind a 1 s query, on ${engine}`,
      measure: "longest wait, in ms",
      ratio: ours,
      target: { atMost: 20 },
      detail: `Fastify ${theirs.toFixed(1)} ms`,
    });
    return rows;
  } finally {
    await Promise.all(Object.values(servers).map((server) => server.stop()));
  }
}

async function onSqlite() {
  const newDatabase = () => {
    const path = join(temporaryFolder(), "parts.db");
    new Sqlite(path).exec(`pragma journal_mode = wal; ${SCHEMA}`).close();
    return path;
  };
  return race("SQLite", newDatabase);
}

async function onPostgres() {
  const { startPostgres, postgresRows } = await testSupport("postgres");
  const postgres = await startPostgres();
  const newDatabase = async () => {
    const url = await postgres.newDatabase();
    await postgresRows(url, SCHEMA);
    return url;
  };
  return race("PostgreSQL with `fsync` off", newDatabase).finally(() => postgres.close());
}

export default async function measure() {
  return [...(await onSqlite()), ...(await onPostgres())];
}
