import type { Host } from "../context/host.ts";
import { driverError, type SqliteHost } from "../context/host-database.ts";
import { callLibrary, libraryThrough } from "../context/host-library.ts";
import { toHex } from "../values/bytes.ts";
import type { Eventually } from "../values/value.ts";
import type { Clock } from "./clock.ts";
import { seededRandom } from "./seeded-random.ts";

type Simulated = "now" | "turn" | "setTimer" | "random" | "randomBytes" | "secureToken";

/**
 * The parts of a host that a simulation keeps. Its `monotonic` is added to the simulated clock, and may always give 0.
 */
export type RealHost = Omit<Host, Simulated | keyof Surroundings>;

/** The program's world, as a scenario controls it. */
export type Surroundings = Pick<Host, "print" | "log" | "sendHttp" | "sendMail">;

export interface Simulation extends Surroundings {
  readonly clock: Clock;
  readonly seed: number;
  databaseIsDown(): boolean;
}

export const refusePostgres = (): Promise<never> => Promise.reject(new Error("there is no network here"));

function withOutages(sqlite: SqliteHost, isDown: () => boolean): SqliteHost {
  const whileUp =
    <Args extends unknown[], Result>(work: (...args: Args) => Result) =>
    (...args: Args) => {
      if (isDown()) throw driverError("the database is down", "SQLITE_IOERR");
      return work(...args);
    };
  const open: SqliteHost["open"] = (path) => {
    const connection = sqlite.open(path);
    const prepare = (sql: string) => {
      const statement = connection.prepare(sql);
      // `rollback` works while the database is down, since a real outage ends an open transaction too.
      const guarded = /^\s*rollback/i.test(sql) ? <T>(work: T) => work : whileUp;
      return {
        columns: () => statement.columns(),
        all: whileUp(statement.all.bind(statement)),
        first: whileUp(statement.first.bind(statement)),
        run: guarded(statement.run.bind(statement)),
      };
    };
    return { ...connection, prepare };
  };
  return { ...sqlite, open: whileUp(open) };
}

/** The real host with its time, chance, output and network replaced, so that each run goes the same way. */
export function simulatedHost(real: RealHost, simulation: Simulation): Host {
  const { clock, print, log, sendHttp, sendMail } = simulation;
  const { random, randomBytes } = seededRandom(simulation.seed);
  const start = clock.now;
  const timeless = <T>(work: Eventually<T>) => (work instanceof Promise ? clock.standStillFor(work) : work);
  return {
    ...real,
    ...{ print, log, sendHttp, sendMail, random, randomBytes },
    ...libraryThrough((name, args) => clock.standStillFor(callLibrary(real, name, args))),
    standStillFor: (work) => clock.standStillFor(work),
    secureToken: (count, encoding) => (encoding === "hex" ? toHex : real.toBase64Url)(randomBytes(count)),
    now: () => clock.now,
    monotonic: () => real.monotonic() + clock.now - start,
    turn: () => clock.turns,
    setTimer: (ms, callback, background) => clock.setTimer(ms, callback, background),
    argon2id: (password, settings) => clock.standStillFor(real.argon2id(password, settings)),
    readFile: (path) => timeless(real.readFile(path)),
    writeFile: (...given) => timeless(real.writeFile(...given)),
    deleteFile: (path) => timeless(real.deleteFile(path)),
    sqlite: withOutages(real.sqlite, simulation.databaseIsDown),
    async connectPostgres(url, events) {
      const whileUp = <T>(work: () => Promise<T>) =>
        simulation.databaseIsDown() ? Promise.reject(new Error("the database is down")) : clock.standStillFor(work());
      const client = await whileUp(() => real.connectPostgres(url, events));
      return {
        processId: client.processId,
        send: (queries, timeoutMs) => whileUp(() => client.send(queries, timeoutMs)),
        close: () => clock.standStillFor(client.close()),
      };
    },
  };
}
