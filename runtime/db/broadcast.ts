import type { PostgresClient } from "../context/host-database.ts";
import type { Program } from "../context/program.ts";
import { Databases } from "./databases.ts";
import { ownQuery, WAIT_LIMIT_MS } from "./driver.ts";
import { DatabaseError } from "./errors.ts";

export interface BroadcastListener {
  onMessage(text: string): void;
  /** It is listening again after a break, in which messages may have been missed. */
  onGap(): void;
}

export interface Broadcast {
  /** Under 7,900 bytes. If the database is down it is lost, and the listeners are told of a gap. */
  send(text: string): void;
}

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;

/** Messages to and from the other processes that share the system database. Null unless that is PostgreSQL. */
export function openBroadcast(program: Program, listener: BroadcastListener): Broadcast | null {
  let system: ReturnType<Databases["system"]>;
  try {
    system = program.state(Databases).system();
  } catch (thrown) {
    if (thrown instanceof DatabaseError) return null;
    throw thrown;
  }
  const { target, driver } = system;
  if (target.kind !== "postgres") return null;
  const { host } = program;
  // Channels belong to the database, which programs in different schemas may share.
  const channel = `quillo_${host.sha256(target.schema ?? "", "hex").slice(0, 16)}`;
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
      client = await host.connectPostgres(target.url, { onLost: retry, onNotification });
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
        await driver.run(ownQuery(ctx, "postgres", "select pg_notify(?, ?)", [channel, sender + text]));
      } catch (thrown) {
        if (!(thrown instanceof DatabaseError)) throw thrown;
        program.log(null, `other servers could not be told of a change: ${thrown.payload}`);
      }
    },
  };
}
