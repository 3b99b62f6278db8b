import type { Program } from "../../context/program.ts";
import type { Broadcast, BroadcastListener } from "../driver.ts";
import type { TableAccess } from "../own-tables.ts";
import { keepPolling } from "./polling.ts";

const KEPT_MS = 60_000;
const POLL_MS = 100;

const SEND = `insert into _quillo_messages (expires, sender, body)
  select case when max(expires) >= ? then max(expires) + 1 else ? end, ?, ? from _quillo_messages`;
const READ = "select expires, sender, body from _quillo_messages where expires > ? order by expires";

/** Messages through a table, for SQLite and for PostgreSQL behind a transaction pooler, which carry none themselves. */
export function polledBroadcast(program: Program, table: TableAccess, listener: BroadcastListener): Broadcast {
  const { host } = program;
  const self = host.secureToken(8, "hex");
  let readAt = host.now();
  // Start a minute back, since the sender's clock may be behind. A repeated message does no harm.
  let position = readAt;
  let seenVersion: number | null = null;

  keepPolling(program, POLL_MS, "other processes' messages", async () => {
    const [version, now] = [table.version(), host.now()];
    if (version === null || version !== seenVersion) {
      type Row = { expires: number; sender: string; body: string };
      for (const { expires, sender, body } of await table.query<Row>(program.newContext(), READ, position)) {
        position = expires;
        if (sender !== self) listener.onMessage(body);
      }
      if (now - readAt >= KEPT_MS) listener.onGap();
    }
    [seenVersion, readAt] = [version, now];
  });

  return {
    send(body) {
      const expires = host.now() + KEPT_MS;
      // Senders take turns, or a later row could be committed, and read, before an earlier one.
      return table.transaction(program.newContext(), "", (ctx) => table.exec(ctx, SEND, expires, expires, self, body));
    },
  };
}
