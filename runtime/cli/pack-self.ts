// Quillo is not on npm's registry. An app that named a version there could not be installed, or would get whatever a
// stranger had published under the name. So a new app gets a tarball of the very Quillo that made it.

import { execSync } from "node:child_process";
import { copyFileSync, cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import packageJson from "../../package.json" with { type: "json" };

/** The bundle is in the package's dist/. */
const PACKAGE = fileURLToPath(new URL("..", import.meta.url));

export const TARBALL = `${packageJson.name}-${packageJson.version}.tgz`;

export function packSelf(folder: string): void {
  // A copy with no scripts is packed, since npm 10 runs `prepare` even with --ignore-scripts, and that builds from source.
  const copy = mkdtempSync(join(tmpdir(), "quillo-pack-"));
  try {
    for (const path of ["LICENSE", ...packageJson.files.filter((pattern) => !pattern.startsWith("!"))]) {
      cpSync(join(PACKAGE, path), join(copy, path), { recursive: true });
    }
    writeFileSync(join(copy, "package.json"), JSON.stringify({ ...packageJson, scripts: {} }, null, 2));
    execSync("npm pack --loglevel error --no-update-notifier", { cwd: copy, stdio: "pipe" });
    copyFileSync(join(copy, TARBALL), join(folder, TARBALL));
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
