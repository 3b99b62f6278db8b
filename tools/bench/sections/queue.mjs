import { Logger, run } from "graphile-worker";
import { testSupport } from "../support/bundled.mjs";
import { interleave } from "../support/interleave.mjs";
import { startQuillo } from "../support/load.mjs";

const JOBS = 2000;
const CONCURRENCY = 8;

// Each side adds its jobs one call at a time, and is timed until the last has run.
const program = (url) => `db.open("${url}")?
let ran = 0
fn work(n: int) { ran += 1 }
route POST /:count {
    ran = 0
    let began = now()
    for n in 0..int(count) { enqueue(work, [n]) }
    while ran < int(count) { sleep(1) }
    now() - began
}
route POST /backlog/:count {
    ran = 0
    db.transaction(() => { for n in 0..int(count) { enqueue(work, [n]) } })?
    let began = now()
    while ran < int(count) { sleep(1) }
    now() - began
}`;

async function startGraphile(connectionString) {
  let left = 0;
  let finish;
  const work = () => void (--left === 0 && finish());
  const logger = new Logger(() => () => {});
  const options = { connectionString, concurrency: CONCURRENCY, logger, noHandleSignals: true, taskList: { work } };
  const runner = await run(options);
  const expectJobs = () => {
    left = JOBS;
    return new Promise((resolve) => (finish = resolve));
  };
  return {
    stop: () => runner.stop(),
    async oneByOne() {
      const [done, began] = [expectJobs(), performance.now()];
      for (let n = 0; n < JOBS; n++) await runner.addJob("work", { n });
      await done;
      return performance.now() - began;
    },
    async backlog(rows) {
      const done = expectJobs();
      const add = "select graphile_worker.add_job('work', json_build_object('n', n)) from generate_series(1, $1) n";
      await rows(connectionString, `select count(*) from (${add}) added`, [JOBS]);
      const began = performance.now();
      await done;
      return performance.now() - began;
    },
  };
}

export default async function measure() {
  const { startPostgres, postgresRows } = await testSupport("postgres");
  const postgres = await startPostgres();
  const quillo = await startQuillo(program(await postgres.newDatabase()));
  const graphile = await startGraphile(await postgres.newDatabase());
  const ask = async (path) => (await fetch(`${quillo.url}${path}/${JOBS}`, { method: "POST" })).json();
  const row = async (work, path, peer) => {
    const ms = await interleave({ ours: () => ask(path), peer }, 3);
    const rate = (time) => `${Math.round((1000 * JOBS) / time)}/s`;
    return {
      work: `${JOBS} jobs on PostgreSQL, ${work}`,
      measure: "jobs a second, against graphile-worker",
      ratio: ms.peer / ms.ours,
      target: { atLeast: 1 },
      detail: `Quillo ${rate(ms.ours)}; graphile-worker ${rate(ms.peer)}`,
    };
  };
  try {
    return [
      await row("added one by one and run", "", graphile.oneByOne),
      await row("run from a backlog", "/backlog", () => graphile.backlog(postgresRows)),
    ];
  } finally {
    await Promise.all([quillo.stop(), graphile.stop()]);
    await postgres.close();
  }
}
