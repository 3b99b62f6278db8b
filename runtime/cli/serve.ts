import type { AddressInfo, BlockList } from "node:net";
import type { Program } from "../context/program.ts";
import { HttpServer } from "../hosts/node/http/server.ts";
import { bufferOutput, writeError } from "../hosts/node/output.ts";
import { appFor } from "../program.ts";
import { checkGivenSecret } from "../web/sessions/secret.ts";
import { joinFirstInstance, OtherInstances, SHARED_SOCKET } from "./instances.ts";
import { stopSignal } from "./stop-signal.ts";

export interface Serving {
  readonly folder: string;
  readonly host: string;
  readonly port: number;
  readonly drainMs: number;
  readonly trustedProxies: BlockList | null;
  /** Under `--watch`: waits for a change, then gives the new version, or null if it is broken. */
  readonly nextVersion: (() => Promise<Program | null>) | null;
}

function bindProblem({ code, message }: NodeJS.ErrnoException, { host, port }: Serving): string {
  if (code === "EADDRINUSE") return `port ${port} is in use: stop what is using it, or choose another with --port`;
  if (code === "EACCES") return `this user may not listen on port ${port}: choose one above 1023 with --port`;
  const isUnknown = code === "EADDRNOTAVAIL" || code === "ENOTFOUND" || code === "EAI_AGAIN";
  return isUnknown ? `--host ${host} is no address of this machine` : `cannot listen on ${host}:${port}: ${message}`;
}

/** Serves a loaded program until it is told to stop. Gives the exit status. */
export async function serve(first: Program, serving: Serving): Promise<number> {
  let program = first;
  bufferOutput();
  const isCopy = program.settings.instances > 1 && process.env.QUILLO_INSTANCE !== undefined;
  const server = new HttpServer(await appFor(program), serving);
  const stops = [stopSignal({ withinMs: serving.drainMs, withParent: isCopy })];
  let bound: AddressInfo;
  try {
    bound = await server.listen(isCopy ? SHARED_SOCKET : { host: serving.host, port: serving.port });
  } catch (error) {
    writeError(`quillo: ${bindProblem(error as Error, serving)}\n`);
    await program.stop();
    return 1;
  }
  const address = `http://${serving.host.includes(":") ? `[${serving.host}]` : serving.host}:${bound.port}`;
  const start = (version: Program) => Object.assign(version, { address }).start();
  const others = !isCopy && program.settings.instances > 1 ? new OtherInstances(program, server.listener) : null;
  if (isCopy) stops.push(joinFirstInstance(program));
  else checkGivenSecret(program);
  await start(program);
  const isUp = (await others?.start()) ?? true;
  if (!isCopy) writeError(isUp ? `listening on ${address}\n` : "quillo: an instance did not start\n");

  const retiring: Promise<void>[] = [];
  const follow = async (nextVersion: () => Promise<Program | null>) => {
    for (;;) {
      const next = await nextVersion();
      const app = next && (await appFor(next));
      const old = program;
      if (old.phase === "stopping") return;
      writeError(app ? "quillo: reloaded\n" : "quillo: the last working version is still serving\n");
      if (app === null) continue;
      program = app.program;
      old.beginStopping();
      retiring.push(server.replace(app).then(() => old.stop()));
      await start(program);
    }
  };
  if (serving.nextVersion) stops.push(follow(serving.nextVersion));
  if (isUp) await Promise.race(stops);

  program.beginStopping();
  await Promise.all([server.close().then(() => program.stop()), others?.stop(), ...retiring]);
  return isUp ? 0 : 1;
}
