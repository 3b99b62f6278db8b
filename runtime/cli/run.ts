import type { Program } from "../context/program.ts";
import { createNodeHost } from "../hosts/node/host.ts";
import { writeError, writeErrorsAsJson } from "../hosts/node/output.ts";
import { environmentOf } from "../hosts/node/process-host.ts";
import { scriptInput } from "../hosts/node/script-input.ts";
import { load } from "../program.ts";
import { openDataDir } from "./data-dir.ts";
import { INSTANCE_VARIABLE } from "./instances/channel.ts";
import type { Listening } from "./listening.ts";
import { findMain, reportLoadProblem, stopWith } from "./load-program.ts";
import { type RunOptions, readPort, settingsOf } from "./run-options.ts";
import { reportAsJson } from "./stop-signal.ts";
import { WatchedFiles } from "./watch.ts";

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

async function listeningFor(options: RunOptions, folder: string): Promise<Listening> {
  const fromEnvironment = () => readPort(environmentOf(folder).get("PORT") || DEFAULT_PORT);
  const port = options.port ?? (await orBadUsage("$PORT", fromEnvironment));
  return { host: options.host, port, drainMs: options.drain ?? DEFAULT_DRAIN_MS };
}

/** This process's number, if a supervisor started it. Programs that it starts in turn must not inherit that. */
function takeInstanceNumber(): number | null {
  const number = process.env[INSTANCE_VARIABLE];
  delete process.env[INSTANCE_VARIABLE];
  return number === undefined ? null : Number(number);
}

export async function run(file: string | undefined, args: string[], options: RunOptions): Promise<void> {
  const { trustProxy, instances = 1 } = options;
  if (options.log === "json") {
    writeErrorsAsJson();
    reportAsJson();
  }
  const trustedProxies = trustProxy ? await orBadUsage("--trust-proxy", () => readRanges(trustProxy)) : null;
  if (process.platform === "win32" && instances > 1) {
    stopWith("--instances needs Linux or macOS: on Windows, run each copy on a port of its own");
  }
  const { folder, main } = findMain(file);
  const number = takeInstanceNumber();
  if (instances > 1 && number === null) {
    const { supervise } = await import("./instances/supervisor.ts");
    process.exit(await supervise(instances, await listeningFor(options, folder)));
  }
  const instance = number === null ? null : new (await import("./instances/instance.ts")).Instance(instances);
  const metrics = options.metrics && new (await import("../hosts/node/metrics.ts")).PrometheusMetrics(number);
  if (metrics && instance) metrics.askOthers = instance.share("metrics", () => metrics.snapshot());
  const data = await openDataDir(options, folder);
  const loaded = options.watch ? new WatchedFiles(folder) : null;
  const token = options.watch ? (await import("./watch-token.ts")).WatchToken.for(options.host, folder) : null;
  const settings = { ...settingsOf(options), watchToken: token?.text ?? null };

  const input = scriptInput(async () => (await import("../hosts/node/input.ts")).standardInput());
  const loadVersion = async (): Promise<Program> => {
    loaded?.restart();
    loaded?.note(".env");
    const plain = createNodeHost({ folder, args });
    const host = data?.around(plain) ?? plain;
    const readSource = (path: string) => {
      loaded?.note(path);
      return host.readSource(path);
    };
    const version = await load({ ...host, readSource, metrics, input }, { main, check: options.check, settings });
    token?.showWith(version);
    return version;
  };
  const reload = () =>
    loadVersion().catch((thrown) => {
      reportLoadProblem(thrown);
      return null;
    });

  const program = await loadVersion().catch((thrown) => process.exit(reportLoadProblem(thrown)));
  if (!program.serves) {
    await program.stop();
    process.exit(0);
  }
  const { serve } = await import("./serve.ts");
  const status = await serve(program, {
    ...(await listeningFor(options, folder)),
    folder,
    locateFile: data ? (path) => data.locate(path) : undefined,
    trustedProxies,
    instance,
    reload,
    changed: loaded && (() => loaded.changed()),
  });
  process.exit(status);
}
