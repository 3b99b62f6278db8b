import type { Program } from "../context/program.ts";
import type { HandlerOptions } from "../hosts/node/http/handler.ts";
import { HttpServer } from "../hosts/node/http/server.ts";
import { bufferOutput, writeError } from "../hosts/node/output.ts";
import { watchOver } from "../hosts/node/watchdog.ts";
import { appFor } from "../program.ts";
import { checkGivenSecret } from "../web/sessions/secret.ts";
import { SOCKET_DESCRIPTOR } from "./instances/channel.ts";
import type { Instance } from "./instances/instance.ts";
import { bindProblem, type Listening, urlOf } from "./listening.ts";
import { onRestartSignal, stopSignal } from "./stop-signal.ts";

export interface Serving extends Listening, HandlerOptions {
  /** Set in a process that the supervisor of `--instances` started. */
  readonly instance: Instance | null;
  /** Loads the program again. Gives null, having said why, if it is broken. */
  readonly reload: () => Promise<Program | null>;
  /** Under `--watch`: waits for a change to the source. */
  readonly changed: (() => Promise<void>) | null;
}

/** Serves a loaded program until it is told to stop. Gives the exit status. */
export async function serve(first: Program, serving: Serving): Promise<number> {
  const { instance, host, changed } = serving;
  let program = first;
  bufferOutput();
  const server = new HttpServer(appFor(program), serving);
  const stops: Promise<unknown>[] = [
    stopSignal({ withinMs: serving.drainMs, withParent: instance !== null, restarts: changed === null }),
  ];
  const bound = await server
    .listen(instance ? { fd: SOCKET_DESCRIPTOR } : { host, port: serving.port })
    .catch((error) => writeError(`quillo: ${bindProblem(error, serving)}\n`));
  if (!bound) {
    await program.stop();
    return 1;
  }
  const address = urlOf(host, bound.port);
  const start = (version: Program) => {
    // Under `--instances` no stand-in is needed: the other instances take the new connections.
    watchOver(version, instance ? undefined : () => server.coverHealthCheck());
    return Object.assign(version, { address }).start();
  };

  const retiring: Promise<void>[] = [];
  const reload = async () => {
    const next = await serving.reload();
    const old = program;
    if (old.phase === "stopping") return next?.stop();
    if (next === null) return writeError("quillo: the last working version is still serving\n");
    const app = appFor(next);
    program = next;
    old.beginStopping();
    retiring.push(server.replace(app).then(() => old.stop()));
    writeError("quillo: reloaded\n", "info");
    await start(program);
  };
  const follow = async (change: () => Promise<void>) => {
    while (program.phase !== "stopping") await change().then(reload);
  };

  if (process.env.QUILLO_INSTANCE === undefined) checkGivenSecret(program);
  await start(program);
  if (instance) {
    stops.push(
      instance.stopped,
      instance.retired.then(() => server.handOver()),
    );
    instance.sayReady();
  } else {
    if (changed) stops.push(follow(changed));
    else onRestartSignal(reload);
    writeError(`listening on ${address}\n`, "info");
  }
  await Promise.race(stops);

  program.beginStopping();
  await Promise.all([server.close().then(() => program.stop()), ...retiring]);
  return 0;
}
