import assert from "node:assert/strict";
import { load, prepare, startQuillo } from "../support/load.mjs";

const SOURCE = `
db.open("app.db")
db.exec("create table notes (id integer primary key, text text)")
db.exec("insert into notes (text) values ('a <note>')")

route GET /notes/:n(int) = <p>{n} {db.one("select text from notes").text} {session().user}</p>
route POST /echo { json: { n: int } } = { n }
route POST /login/:n { set_session({ user: n }); n }
route GET /ticks = events((send) => send(request.query.n))
route GET /fail/:n(int) = respond(200, 1 / (n - n))
`;

const REQUESTS = 1_000_000;
const STEPS = 10;

/** Every request differs from all before it, so that anything kept for each path, id or cookie would show. */
function visitorWork(offset) {
  const cookies = [];
  return async (ask, index) => {
    const n = offset + index;
    const expect = async (status, ...request) => {
      const answer = await ask(prepare(...request));
      assert.equal(answer.status, status);
      return answer;
    };
    if (n % 1000 === 0) await expect(500, "GET", `/fail/${n}`);
    else if (n % 10 === 1) cookies.push(/set-cookie: ([^;]*)/.exec((await expect(200, "POST", `/login/${n}`)).head)[1]);
    else if (n % 10 === 2) await expect(200, "GET", `/ticks?n=${n}`);
    else if (n % 10 === 3) await expect(404, "GET", `/missing/${n}`);
    else if (n % 10 < 6) await expect(200, "POST", "/echo", { "content-type": "application/json" }, `{"n":${n}}`);
    else await expect(200, "GET", `/notes/${n}`, { cookie: cookies.at(-1) ?? "none=1" });
  };
}

export default async function measure() {
  const server = await startQuillo(SOURCE);
  try {
    const count = REQUESTS / STEPS;
    const megabytes = [];
    for (let step = 0; step < STEPS; step++) {
      await load(server, visitorWork(step * count), { count });
      megabytes.push(Math.round((await server.usage()).rssBytes / 2 ** 20));
    }
    return [
      {
        work: "a million requests of mixed kinds",
        measure: "peak memory in the second half, against the first",
        ratio: Math.max(...megabytes.slice(STEPS / 2)) / Math.max(...megabytes.slice(0, STEPS / 2)),
        target: { atMost: 1.1 },
        detail: `resident MB after each 100,000: ${megabytes.join(", ")}`,
      },
    ];
  } finally {
    await server.stop();
  }
}
