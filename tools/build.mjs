// Bundles the runtime into dist/.

import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const common = { absWorkingDir: root, bundle: true, format: "esm", target: "es2023", logLevel: "error" };

const node = {
  ...common,
  entryPoints: {
    quillo: "runtime/cli/quillo.ts",
    main: "runtime/cli/main.ts",
  },
  outdir: "dist",
  platform: "node",
  packages: "external",
  splitting: true,
};

rmSync(`${root}/dist`, { recursive: true, force: true });
await Promise.all([build(node)]).catch(() => process.exit(1));
