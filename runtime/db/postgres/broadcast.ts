import type { PostgresClient } from "../../context/host-database.ts";
import type { Program } from "../../context/program.ts";
import { type Broadcast, type BroadcastListener, ownQuery, type Runner, WAIT_LIMIT_MS } from "../driver.ts";
import { DatabaseError } from "../errors.ts";
import { postgresDialect } from "./dialect.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;

/** `listen` on a connection of its own, and `pg_notify` through the pool. */
export function openBroadcast(
  program: Program,
  { url, schema, runner }: { url: string; schema: string | null; runner: Runner },
  listener: BroadcastListener,
): Broadcast {
  const { host } = program;
  // Channels belong to the database, which programs in different schemas may share.
  const channel = `quillo_${host.sha256(schema ?? "", "hex").slice(0, 16)}`;
  const sender = host.secureToken(8, "hex");
  let client: PostgresClient | null = null;
  let isClosed = false;

  const onNotification = (payload: string) => {
    if (!payload.startsWith(sender)) listener.onMessage(payload.slice(sender.length));
  };

  const listen = async (pauseMs: number, followsBreak: boolean) => {
    if (isClosed) return;
    let isRetrying = false;
    let nextPauseMs = pauseMs;
    const retry = () => {
      if (isRetrying) return;
      isRetrying = true;
      void client?.close();
      host.setTimer(nextPauseMs, () => listen(Math.min(2 * nextPauseMs, LONGEST_PAUSE_MS), true), true);
    };
    try {
      client = await host.connectPostgres(url, { onLost: retry, onNotification });
      await client.send([{ sql: `listen ${channel}` }], WAIT_LIMIT_MS);
    } catch {
      return retry();
    }
    nextPauseMs = FIRST_PAUSE_MS;
    if (isClosed) await client.close();
    else if (followsBreak) listener.onGap();
  };

  void listen(FIRST_PAUSE_MS, false);
  program.onClose(() => {
    isClosed = true;
    return client?.close();
  });
  return {
    async send(text) {
      const ctx = program.newContext();
      try {
        await runner.run(ownQuery(ctx, postgresDialect, "select pg_notify(?, ?)", [channel, sender + text]));
      } catch (thrown) {
        if (!(thrown instanceof DatabaseError)) throw thrown;
        program.log(null, `other servers could not be told of a change: ${thrown.payload}`);
      }
    },
  };
}
