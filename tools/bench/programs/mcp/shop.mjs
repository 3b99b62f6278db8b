// What the peers share with shop.qwe: tokens looked up in SQLite on each call, and writes as durable as Quillo's.

import { createHash } from "node:crypto";
import { z } from "zod";
import Database from "../../support/better-sqlite.mjs";

const db = new Database("shop.db");
db.exec(`pragma journal_mode = wal; pragma synchronous = full;
  create table tokens (hash text primary key, user text, expires integer);
  create table used_states (nonce text primary key, expires integer);
  create table orders (id integer primary key, buyer text, item text, wrap text)`);

const hash = (text) => createHash("sha256").update(text).digest("hex");
db.prepare("insert into tokens values (?, 'ada', ?)").run(hash(`Bearer ${process.env.TOKEN}`), Date.now() + 86_400_000);

const findUser = db.prepare("select user from tokens where hash = ? and expires > ?").pluck();
const markUsed = db.prepare("insert into used_states values (?, ?) on conflict do nothing");
const insertOrder = db.prepare("insert into orders (buyer, item, wrap) values (?, ?, ?) returning id").pluck();

export const userOf = (authorization = "") => findUser.get(hash(authorization), Date.now());
export const isFirstUse = (nonce) => markUsed.run(nonce, Date.now() + 600_000).changes === 1;
export const order = (buyer, item, wrap) => insertOrder.get(buyer, item, wrap);

export const answer = (value) => ({
  content: [{ type: "text", text: JSON.stringify(value) }],
  structuredContent: value,
});

export const QUOTE = {
  description: "Prices some of an item.",
  inputSchema: z.strictObject({ item: z.string(), count: z.int() }),
  outputSchema: z.object({ buyer: z.string(), item: z.string(), cents: z.int() }),
};

export const quote = (buyer, { item, count }) => answer({ buyer, item, cents: 250 * count });
