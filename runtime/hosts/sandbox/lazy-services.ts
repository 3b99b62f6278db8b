// The two services whose libraries are large and seldom needed: together they would be a tenth of a first run's download.
// The guest cannot wait for a library in the middle of a call, so each is loaded first, if the program could reach it.

import type { parse } from "es-module-lexer/js";
import type { RE2JS } from "re2js";
import type { Example } from "../../testing/example.ts";
import { linearSearch } from "../common/linear-search.ts";
import { exportsIn } from "../common/module-exports.ts";
import type { Services } from "./protocol.ts";

let regexEngine: typeof RE2JS | undefined;
let moduleLexer: typeof parse | undefined;

function loaded<T>(library: T | undefined, name: string): T {
  if (library === undefined) throw new Error(`the sandbox has not loaded ${name}`);
  return library;
}

/** A program cannot use `re.find` or `import js` without writing the word. One in a comment costs only a download. */
export async function loadServicesFor({ setup, source, scenario, files }: Example): Promise<void> {
  const text = [setup, source, scenario, ...Object.values(files)].join("\n");
  if (/\bre\b/.test(text)) regexEngine ??= (await import("re2js")).RE2JS;
  if (/\bjs\b/.test(text)) moduleLexer ??= (await import("es-module-lexer/js")).parse;
}

export const lazyServices: Pick<Services, "searchLinearly" | "exportsIn"> = {
  searchLinearly: linearSearch(() => loaded(regexEngine, "RE2")),
  exportsIn: (source) => exportsIn(source, loaded(moduleLexer, "the lexer for JavaScript")),
};
