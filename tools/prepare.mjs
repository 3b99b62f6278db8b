// npm runs this after `npm ci`, and before it packs a git URL. For a global install it has put no packages here first.

import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync(new URL("../node_modules/esbuild", import.meta.url))) {
  const options = { cwd: new URL("..", import.meta.url), stdio: "inherit" };
  execSync("npm ci --global=false --include=dev --ignore-scripts --prefix .", options);
}
await import("./build.mjs");
