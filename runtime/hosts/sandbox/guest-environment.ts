import type { Host } from "../../context/host.ts";
import { libraryThrough } from "../../context/host-library.ts";
import { isLocalModule, type ModuleHost, NO_SUCH_FILE } from "../../context/host-modules.ts";
import type { Clock } from "../../testing/clock.ts";
import { EXAMPLE_CALL_DEPTH, type Example, exampleFiles } from "../../testing/example.ts";
import { MemoryFolder } from "../../testing/memory-folder.ts";
import { type RealHost, refusePostgres } from "../../testing/simulated-host.ts";
import { sqliteInFolder } from "../../testing/sqlite-in-folder.ts";
import type { TestEnvironment } from "../../testing/stage.ts";
import { parseEnvFile } from "../common/env-file.ts";
import { pack, unpack } from "./bridge.ts";
import { openSqlite } from "./lent-sqlite.ts";
import { PROGRAM_MODULES, type ServiceAnswer, type Services, valueOfAnswer } from "./protocol.ts";

declare function outside(call: string): string;

export const services = new Proxy({} as Services, {
  get:
    (_, name) =>
    (...args: unknown[]) =>
      valueOfAnswer(unpack(outside(pack([name, ...args])))),
});

/** Some of the services as an object, since the proxy cannot be spread. */
const lent = <Name extends keyof Services>(...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, services[name]])) as Pick<Services, Name>;

const libraryCalls = new Map<number, (answer: ServiceAnswer) => void>();
let lastCall = 0;

const library = libraryThrough((name, args) =>
  new Promise<ServiceAnswer>((resolve) => {
    libraryCalls.set(++lastCall, resolve);
    services.beginLibraryCall(lastCall, name, args);
  }).then(valueOfAnswer),
);

export function endLibraryCall(id: number, answer: ServiceAnswer): void {
  libraryCalls.get(id)?.(answer);
  libraryCalls.delete(id);
}

function modulesIn({ files }: Example): ModuleHost {
  const pathOf = (specifier: string) => specifier.replace(/^\.\//, "");
  return {
    inspectModule(specifier) {
      if (!isLocalModule(specifier))
        return { problem: "the sandbox has only the program's own modules, such as ./a.mjs" };
      const path = pathOf(specifier);
      return Object.hasOwn(files, path) ? services.exportsIn(files[path]) : { problem: NO_SUCH_FILE };
    },
    importModule: (specifier) => import(/* @vite-ignore */ PROGRAM_MODULES.concat(pathOf(specifier))),
    copyForModule: (bytes) => bytes.slice(),
  };
}

/** The host of a program inside QuickJS: the example's files in memory, and what is lent from outside. */
export function createGuestEnvironment(
  example: Example,
  clock: Clock,
  seed: number,
): TestEnvironment & { folder: MemoryFolder } {
  const folder = new MemoryFolder({ decodeUtf8: services.decodeUtf8, now: () => clock.now });
  for (const [path, text] of exampleFiles(example)) folder.write(path, text);
  const variables = parseEnvFile(folder.text(".env") ?? "");
  const host: RealHost = {
    ...folder.files,
    ...library,
    ...modulesIn(example),
    ...lent("sha256", "hmacSha256", "digest"),
    ...lent("encodeUtf8", "decodeUtf8", "decodeText", "toBase64Url", "base64UrlToBytes", "base64UrlToText"),
    ...lent("zoneOffset", "formatNumber", "formatMoney", "moneyParts", "formatDate", "dateName", "pluralCategory"),
    ...lent("parseUrl", "searchLinearly"),
    argon2id: async (password, settings) => services.argon2id(password, settings),
    readSource: (path) => folder.text(path),
    compileFunction: (parameters, body) => new Function(...parameters, body) as ReturnType<Host["compileFunction"]>,
    maxCallDepth: EXAMPLE_CALL_DEPTH,
    env: (name) => variables.get(name),
    args: [],
    monotonic: () => 0,
    sqlite: sqliteInFolder(folder, { open: (path) => openSqlite(services, path, clock), remove: services.sqlRemove }),
    connectPostgres: refusePostgres,
  };
  return { host, folder, clock, seed, clear: services.sqlReset };
}
