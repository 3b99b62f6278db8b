import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const root = mkdtempSync(join(tmpdir(), "quillo-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

/** A new, empty folder. It is removed when the benchmark ends. */
export const temporaryFolder = () => mkdtempSync(join(root, "folder-"));
