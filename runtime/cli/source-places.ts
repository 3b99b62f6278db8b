import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join } from "node:path";
import { SCRIPT_NAME } from "./script-name.ts";

const FRAME = new RegExp(` at .*${SCRIPT_NAME}:(\\d+):(\\d+)\\)?$`, "gm");

/** Turns each place in the command's minified script into the file and line that it was built from. */
export function withSourcePlaces(stack: string): string {
  const map = new SourceMap(JSON.parse(readFileSync(join(__dirname, "main.cjs.map"), "utf8")));
  return stack.replace(FRAME, (frame, line, column) => {
    const entry = map.findEntry(line - 1, column - 1);
    return "originalSource" in entry
      ? ` at ${entry.originalSource.replace("../", "")}:${entry.originalLine + 1}`
      : frame;
  });
}
