import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadBetterSqlite } from "../../runtime/hosts/node/better-sqlite.ts";
import { currentTurn, runInBatch } from "../../runtime/hosts/node/request-batch.ts";
import { createSqliteHost } from "../../runtime/hosts/node/sqlite-host.ts";
import { folderWith } from "../web/support.ts";

/** A counter in a file. `elsewhere` stands for another process, of whose writes this one hears nothing. */
function counter() {
  vi.useFakeTimers({ toFake: ["performance"] });
  const folder = folderWith({});
  const elsewhere = new (loadBetterSqlite())(join(folder, "a.db"));
  elsewhere.exec("pragma journal_mode = wal; create table counter (n); insert into counter values (0)");
  const [own, second] = [0, 1].map(() => createSqliteHost(folder).open("a.db"));
  onTestFinished(() => {
    vi.useRealTimers();
    for (const connection of [own, second, elsewhere]) connection.close();
  });
  const select = own.prepare("select n from counter");
  const add = "update counter set n = n + 1";
  return { own, second, add, read: () => Number(select.first([])?.[0]), addElsewhere: () => void elsewhere.exec(add) };
}

/** Runs the functions as requests that arrived together, and gives their results. */
const batch = (...requests: (() => unknown)[]) =>
  Promise.all(requests.map((request) => new Promise((resolve) => runInBatch(() => resolve(request())))));

test("requests that arrive together read one snapshot, and the next ones a newer one", async () => {
  const { own, read, addElsewhere } = counter();
  expect(await batch(read, addElsewhere, read, own.inTransaction)).toEqual([0, undefined, 0, false]);
  expect(read()).toBe(1);
  addElsewhere();
  expect(await batch(read, read)).toEqual([2, 2]);
});

test("a write by any connection of the process is seen at once, and loses no other write", async () => {
  const { own, second, add, read, addElsewhere } = counter();
  const writes = [own, second].map((connection) => connection.prepare(add));
  const writeThenRead = (write: (typeof writes)[0]) => () => {
    addElsewhere();
    write.run([]);
    return read();
  };
  expect(await batch(read, ...writes.map(writeThenRead))).toEqual([0, 2, 4]);
});

test("the program's own transaction and settings work after a shared read", async () => {
  const { own, add, read } = counter();
  const [begin, write] = ["begin immediate", add].map(own.prepare);
  const setting = () => own.prepare("pragma foreign_keys = off") && own.prepare("pragma foreign_keys").first([]);
  const open = () => [begin.run([]), write.run([]), read()].at(-1);
  expect(await batch(read, setting, read, open)).toEqual([0, [0n], 0, 1]);
  expect(own.inTransaction()).toBe(true);
  own.prepare("rollback").run([]);
  expect(read()).toBe(0);
});

test("a request that keeps asking sees another process's write", async () => {
  const { read, addElsewhere } = counter();
  expect(await batch(read, addElsewhere, () => vi.advanceTimersByTime(3) && read())).toEqual([0, undefined, 1]);
});

test("a request that has seen a write through one connection sees it through another", async () => {
  const { second, read, addElsewhere } = counter();
  const select = second.prepare("select n from counter");
  const readSecond = () => Number(select.first([])?.[0]);
  expect(await batch(read, addElsewhere, () => [readSecond(), read()])).toEqual([0, undefined, [1, 1]]);
});

test("the turn ends with the batch, so that no request is charged for a later one's time", async () => {
  const [first, last] = await batch(currentTurn, currentTurn);
  expect(last).toBe(first);
  expect(currentTurn()).not.toBe(first);
});
