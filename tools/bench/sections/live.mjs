import { once } from "node:events";
import WebSocket from "ws";
import { interleave } from "../support/interleave.mjs";
import { startQuillo } from "../support/load.mjs";

const PAGES = 1000;

const PROGRAM = `db.open("shop.db")?
db.exec("create table sales (shop integer, cents integer)")?
db.exec_many("insert into sales values (?, ?)", for n in 0..2000 => [n % 10, n])?
server fn totals(page) = db.query("select shop, sum(cents) as cents from sales group by shop")?
component Totals() { state rows = live(totals, 0); <p>{len(rows)}</p> }
route GET / = <Totals/>
route POST /sale = db.exec("insert into sales values (1, 1)")`;

/** Gives the server, and a function that writes once and waits until every page has its new value. */
async function withPages(argumentOf) {
  const server = await startQuillo(PROGRAM, { flags: ["--trust-proxy=127.0.0.1"] });
  const open = async (index) => {
    const headers = { "x-forwarded-for": `10.0.${index >> 8}.${index & 255}` };
    const socket = new WebSocket(`ws://127.0.0.1:${server.port}/_quillo/live`, { headers });
    await once(socket, "open");
    socket.send(JSON.stringify({ id: 1, name: "totals", args: [argumentOf(index)] }));
    await once(socket, "message");
    return socket;
  };
  const sockets = [];
  for (let index = 0; index < PAGES; index++) sockets.push(await open(index));
  const wake = async () => {
    const answers = Promise.all(sockets.map((socket) => once(socket, "message")));
    const began = performance.now();
    await fetch(`${server.url}/sale`, { method: "POST" });
    for (const [data] of await answers) if (!JSON.parse(data).ok) throw new Error(`a page was sent ${data}`);
    return performance.now() - began;
  };
  const stop = () => {
    for (const socket of sockets) socket.terminate();
    return server.stop();
  };
  return { wake, stop };
}

export default async function measure() {
  const [alike, apart] = [await withPages(() => 0), await withPages((index) => index)];
  try {
    const ms = await interleave({ alike: alike.wake, apart: apart.wake });
    return [
      {
        work: `one write that wakes ${PAGES} live pages`,
        measure: "speed when they share a run, against a run for each",
        ratio: ms.apart / ms.alike,
        target: { atLeast: 2 },
        detail: `all updated in ${Math.round(ms.alike)} ms, against ${Math.round(ms.apart)} ms; 100 ms of each gathers changes`,
      },
    ];
  } finally {
    await Promise.all([alike.stop(), apart.stop()]);
  }
}
