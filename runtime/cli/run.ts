import type { Program } from "../context/program.ts";
import { createNodeHost } from "../hosts/node/host.ts";
import { writeError } from "../hosts/node/output.ts";
import { load } from "../program.ts";
import { findMain, reportLoadProblem, stopWith } from "./load-program.ts";
import { type RunOptions, readPort, settingsOf } from "./run-options.ts";
import { LoadedFiles } from "./watch.ts";

const DEFAULT_PORT = "8080";
const DEFAULT_DRAIN_MS = 30_000;

async function orBadUsage<T>(what: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    writeError(`quillo: ${what} is invalid. ${(error as Error).message}\n`);
    return process.exit(2);
  }
}

const readRanges = async (ranges: string[]) =>
  (await import("../hosts/node/http/address-ranges.ts")).addressRanges(ranges);

export async function run(file: string | undefined, args: string[], options: RunOptions): Promise<void> {
  const { trustProxy } = options;
  const trustedProxies = trustProxy ? await orBadUsage("--trust-proxy", () => readRanges(trustProxy)) : null;
  if (process.platform === "win32" && (options.instances ?? 1) > 1) {
    stopWith("--instances needs Linux or macOS: on Windows, run each copy on a port of its own");
  }
  const { folder, main } = findMain(file);
  const loaded = options.watch ? new LoadedFiles(folder) : null;
  const token = options.watch ? (await import("./watch-token.ts")).WatchToken.for(options.host, folder) : null;
  const settings = { ...settingsOf(options), watchToken: token?.text ?? null };

  const loadVersion = async (): Promise<Program> => {
    loaded?.restart();
    loaded?.note(".env");
    const host = createNodeHost({ folder, args });
    const readSource = (path: string) => {
      loaded?.note(path);
      return host.readSource(path);
    };
    const version = await load({ ...host, readSource }, { main, check: options.check, settings });
    token?.showWith(version);
    return version;
  };
  const nextVersion = async () => {
    await loaded?.changed();
    return loadVersion().catch((thrown) => {
      reportLoadProblem(thrown);
      return null;
    });
  };

  const program = await loadVersion().catch((thrown) => process.exit(reportLoadProblem(thrown)));
  if (!program.serves) {
    await program.stop();
    process.exit(0);
  }
  const { serve } = await import("./serve.ts");
  const status = await serve(program, {
    folder,
    host: options.host,
    port: options.port ?? (await orBadUsage("$PORT", () => readPort(program.host.env("PORT") || DEFAULT_PORT))),
    drainMs: options.drain ?? DEFAULT_DRAIN_MS,
    trustedProxies,
    nextVersion: loaded && nextVersion,
  });
  process.exit(status);
}
