import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isLocalModule, type ModuleFacts, type ModuleHost, NO_SUCH_FILE } from "../../context/host-modules.ts";
import { getOrAdd } from "../../context/maps.ts";
import { exportsIn } from "../common/module-exports.ts";
import { forbidSnapshots } from "./request-batch.ts";

/** The checker cannot wait, and programs without `import js` should not load these libraries. */
const load = createRequire(import.meta.url);

const PROBE_TIMEOUT_MS = 10_000;

/** Writes to descriptor 3, since a package may print as it loads, and exits, since it may start a timer. */
const PROBE = `const { writeSync } = await import("node:fs");
const exported = await import(process.argv[1]);
writeSync(3, JSON.stringify([...Object.keys(exported), ...Object.getOwnPropertyNames(exported.default ?? {})]));
process.exit();`;

const probed = new Map<string, ModuleFacts>();

/** Most packages build their exports as they load, so one is loaded in a process of its own to list them. */
function probe(url: string): ModuleFacts {
  const { output } = spawnSync(process.execPath, ["--input-type=module", "--eval", PROBE, url], {
    stdio: ["ignore", "ignore", "ignore", "pipe"],
    encoding: "utf8",
    timeout: PROBE_TIMEOUT_MS,
  });
  return { names: output?.[3] ? JSON.parse(output[3]) : null };
}

export function createModuleHost(folder: string): ModuleHost {
  /** A file's address holds its time of change, so that `--watch` imports it afresh. Throws if there is none. */
  function locate(specifier: string): string {
    if (isBuiltin(specifier)) return specifier;
    const { moduleResolve }: typeof import("import-meta-resolve") = load("import-meta-resolve");
    const url = moduleResolve(specifier, pathToFileURL(join(folder, "main.qwe")), new Set(["node", "import"]));
    const { mtimeMs } = statSync(url);
    return isLocalModule(specifier) ? `${url}?changed=${mtimeMs}` : url.href;
  }

  function inspect(specifier: string): ModuleFacts {
    const url = locate(specifier);
    if (isBuiltin(url)) return { names: ["default", ...Object.getOwnPropertyNames(load(url))] };
    if (url.startsWith("node:")) return { problem: "Node has no such module" };
    if (isLocalModule(specifier) || specifier.startsWith("/")) {
      return exportsIn(readFileSync(fileURLToPath(url), "utf8"), load("es-module-lexer/js").parse);
    }
    const key = `${url} ${statSync(new URL(url)).ctimeMs}`;
    return getOrAdd(probed, key, () => probe(url));
  }

  return {
    inspectModule(specifier) {
      try {
        return inspect(specifier);
      } catch (error) {
        const { code, message } = error as NodeJS.ErrnoException;
        if (specifier.startsWith("node:")) return { problem: "Node has no such module" };
        if (code !== "ERR_MODULE_NOT_FOUND") return { problem: message };
        if (isLocalModule(specifier)) return { problem: NO_SUCH_FILE };
        return { problem: "install a package with npm in the main file's folder, or open a file's path with ./" };
      }
    },
    async importModule(specifier) {
      forbidSnapshots();
      const { importModule } = load("#import-module") as typeof import("./import-module.ts");
      return importModule(locate(specifier));
    },
    copyForModule: (bytes) => Buffer.from(bytes),
  };
}
