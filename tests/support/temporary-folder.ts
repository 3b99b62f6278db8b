// A run of the tests makes thousands of temporary folders, and kills servers before they can remove their own.

import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives the run one temporary folder for all of them, which is removed at its end. */
export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), "quillo-"));
  // PostgreSQL runs as another user, who must reach its data.
  chmodSync(folder, 0o755);
  process.env.TMPDIR = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
