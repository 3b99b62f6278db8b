import { availableParallelism } from "node:os";
import { type Command, InvalidArgumentError, Option } from "commander";
import { basePath } from "../api/base-path.ts";
import { DEFAULT_SETTINGS, type Settings } from "../context/program.ts";
import { MAX_DELAY_MS } from "../hosts/node/timer-limit.ts";
import { type DataDirFlag, dataDirOption } from "./data-dir.ts";

export interface RunOptions extends DataDirFlag {
  readonly port?: number;
  readonly host: string;
  readonly watch?: true;
  readonly check: boolean;
  readonly base?: string;
  readonly instances?: number;
  readonly maxBody?: number;
  readonly maxToolCalls?: number;
  readonly maxCompute?: number;
  readonly log: Settings["log"];
  readonly drain?: number;
  readonly jobs: boolean;
  readonly plainHttp?: true;
  readonly trustProxy?: string[];
  readonly metrics?: true;
}

function refuse(wanted: string): never {
  throw new InvalidArgumentError(`It must be ${wanted}.`);
}

const wholeNumber = (least: number, most: number) => (text: string) =>
  /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most
    ? Number(text)
    : refuse(`a whole number from ${least} to ${most}`);

export const readPort = wholeNumber(0, 65_535);

const MAX_INSTANCES = 256;

const readInstances = (text: string) =>
  text === "auto" ? Math.min(availableParallelism(), MAX_INSTANCES) : wholeNumber(1, MAX_INSTANCES)(text);

/** A number and a unit, as that many of the smallest unit; else NaN. */
function measure(text: string, units: Record<string, number>): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([a-z]{0,2})$/.exec(text.toLowerCase()) ?? [];
  return Math.floor(Number(amount) * units[unit]);
}

const BYTES_IN = { "": 1, b: 1, kb: 2 ** 10, mb: 2 ** 20, gb: 2 ** 30 };
const MS_IN = { "": 1000, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

function readSize(text: string): number {
  const bytes = measure(text, BYTES_IN);
  return bytes > 0 && bytes <= 2 ** 32 ? bytes : refuse("a size such as 65536, 512KB or 10MB, up to 4GB");
}

function readComputeLimit(text: string): number {
  const ms = text === "off" ? Number.POSITIVE_INFINITY : measure(text, MS_IN);
  return ms > 0 ? ms : refuse("a time such as 500ms or 2s, or off");
}

function readDrain(text: string): number {
  const ms = measure(text, MS_IN);
  return ms >= 0 && ms <= MAX_DELAY_MS ? ms : refuse("a time such as 10s or 2m");
}

const readBase = (text: string) => basePath(text) ?? refuse("a path such as /shop");

const addRanges = (text: string, earlier: string[] = []) => [...earlier, ...text.split(",").map((one) => one.trim())];

export const withRunOptions = (command: Command): Command =>
  command
    .option("--port <n>", "the port; 0 takes a free one (default: $PORT, else 8080)", readPort)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("-w, --watch", "reload when a source file changes, and show error details in answers")
    .option("--no-check", "skip the static check")
    .option("--base <path>", "the path that a proxy strips from each request", readBase)
    .addOption(
      new Option("--instances <n>", "how many processes share the port, or auto for one a core")
        .argParser(readInstances)
        .conflicts("watch"),
    )
    .option("--max-body <size>", "the largest request body (default: 10MB)", readSize)
    .option("--max-tool-calls <n>", "tool calls a minute for each user (default: 60)", wholeNumber(1, 1e12))
    .option("--max-compute <time>", "how long a request may compute, or off (default: 30s)", readComputeLimit)
    .addOption(
      new Option("--log <format>", "the form of the log; off leaves out the line for each request")
        .choices(["text", "json", "off"])
        .default("text"),
    )
    .addOption(dataDirOption())
    .option("--metrics", "serve figures for Prometheus at /_quillo/metrics")
    .option("--drain <time>", "how long stopping may take (default: 30s)", readDrain)
    .option("--no-jobs", "run no `schedule` jobs here")
    .option("--plain-http", "leave `Secure` off cookies, for a site without TLS")
    .option("--trust-proxy <cidr>", "believe these peers' x-forwarded-for; repeat it, or use commas", addRanges);

export const settingsOf = (options: RunOptions): Settings => ({
  ...DEFAULT_SETTINGS,
  watch: options.watch ?? false,
  base: options.base ?? "",
  instances: options.instances ?? 1,
  maxBodyBytes: options.maxBody ?? DEFAULT_SETTINGS.maxBodyBytes,
  maxToolCalls: options.maxToolCalls ?? DEFAULT_SETTINGS.maxToolCalls,
  maxComputeMs: options.maxCompute ?? DEFAULT_SETTINGS.maxComputeMs,
  log: options.log,
  jobs: options.jobs,
  plainHttp: options.plainHttp ?? false,
});
