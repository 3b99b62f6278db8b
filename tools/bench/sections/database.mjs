import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { SCHEMA } from "../programs/defaults/sql.mjs";
import Sqlite from "../support/better-sqlite.mjs";
import { testSupport } from "../support/bundled.mjs";
import { interleave } from "../support/interleave.mjs";
import { QUILLO } from "../support/load.mjs";
import { temporaryFolder } from "../support/temporary-folder.mjs";

/** Each gives a sum of the rows' `stock`, so that the two sides' answers can be compared. */
const READS = [
  { work: "one row by its key", sql: "select id, name, stock, grams from parts where id = ?", rounds: 100_000 },
  {
    work: "100 rows",
    sql: "select id, name, stock, grams from parts where id >= ? order by id limit 100",
    rounds: 5000,
  },
];

const program = (target, sql, rounds) => `db.open("${target}")
fn work() {
    let total = 0
    for n in 0..${rounds} { for row in db.query("${sql}", n % 900 + 1) { total += row.stock } }
    total
}
let _ = work()
let began = now()
print(work(), now() - began)`;

async function compare(folder, { engine, target, peer, reader, share }) {
  const rows = [];
  for (const { work, sql, rounds: allRounds } of READS) {
    const rounds = allRounds * share;
    writeFileSync(join(folder, "main.qwe"), program(target, sql, rounds));
    const read = reader(sql);
    const answers = new Set();
    const quillo = () => {
      const [total, ms] = execFileSync(process.execPath, [QUILLO, "run", folder], { encoding: "utf8" }).split(" ");
      answers.add(Number(total));
      return Number(ms);
    };
    const driver = async () => {
      const began = performance.now();
      let total = 0;
      for (let n = 0; n < rounds; n++) {
        const found = read((n % 900) + 1);
        for (const row of found instanceof Promise ? (await found).rows : found) total += row.stock;
      }
      answers.add(total);
      return performance.now() - began;
    };
    const ms = await interleave({ quillo, driver }, 3);
    if (answers.size !== 1) throw new Error(`${work}: the answers differ: ${[...answers]}`);
    const each = (total) => `${((1000 * total) / rounds).toFixed(1)} µs`;
    rows.push({
      work: `${work} from ${engine}`,
      measure: `time, against a prepared statement of ${peer}`,
      ratio: ms.quillo / ms.driver,
      target: { atMost: 1.25 },
      detail: `${each(ms.quillo)} and ${each(ms.driver)}`,
    });
  }
  return rows;
}

async function onSqlite(folder) {
  const database = new Sqlite(join(folder, "parts.db")).exec(`pragma journal_mode = wal; ${SCHEMA}`);
  const reader = (sql) => {
    const statement = database.prepare(sql);
    return (id) => statement.all(id);
  };
  const rows = await compare(folder, {
    engine: "SQLite",
    target: "parts.db",
    peer: "better-sqlite3",
    reader,
    share: 1,
  });
  database.close();
  return rows;
}

async function onPostgres(folder) {
  const { startPostgres } = await testSupport("postgres");
  const server = await startPostgres();
  try {
    const target = await server.newDatabase();
    const pool = new pg.Pool({ connectionString: target });
    await pool.query(SCHEMA);
    const reader = (sql) => (id) => pool.query({ name: sql.slice(-40), text: sql.replace("?", "$1"), values: [id] });
    const side = { engine: "PostgreSQL", target, peer: "pg", reader, share: 0.1 };
    return await compare(folder, side).finally(() => pool.end());
  } finally {
    await server.close();
  }
}

export default async function () {
  const folder = temporaryFolder();
  return [...(await onSqlite(folder)), ...(await onPostgres(folder))];
}
