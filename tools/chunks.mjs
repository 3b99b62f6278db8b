// What the builds for Node, for the sandbox and for pages have in common: a core, and a chunk for each `import()`.

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export const SPLIT = {
  absWorkingDir: ROOT,
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2023",
  metafile: true,
  logLevel: "error",
};

/**
 * Keeps `core`, with all that it imports, in one file. esbuild makes a file for each set of chunks that share code,
 * which would cut the core into dozens. So each module behind an `import()` is made to import the whole core.
 */
export const wholeCore = (...core) => ({
  name: "whole-core",
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { path: resolve(resolveDir, path).slice(ROOT.length), namespace: "lazy" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: afterCore(core, path),
      resolveDir: ROOT,
    }));
  },
});

/** The source of a module that imports the core, and exports what the module at `path` does. */
export function afterCore(core, path) {
  const quoted = (file) => JSON.stringify(resolve(ROOT, file));
  return `${core.map((file) => `import ${quoted(file)};`).join("")} export * from ${quoted(path)};`;
}
