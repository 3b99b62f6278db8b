import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export function refcheck(folder: string, args: string[], root = ROOT) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [`${root}/tools/refcheck.mjs`, ...args], {
    cwd: folder,
    encoding: "utf8",
  });
  return { status, stdout, stderr, summary: stdout.trimEnd().split("\n").at(-1) };
}

export const fence = (info: string, text: string) => `\`\`\`${info}\n${text}\n\`\`\`\n`;

/** A whole example, with defaults for the parts that are not given. */
export const example = (source: string, parts = {}) => ({
  mode: "run",
  source,
  setup: null,
  files: {},
  scenario: null,
  ...parts,
});
