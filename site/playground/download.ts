import { strToU8, zipSync } from "fflate";
import { type Example, MAIN_FILE } from "#sandbox";
import { make } from "../dom.ts";

/** Saves the program as a folder that `quillo run` starts. A scenario only works in the sandbox. */
export function download({ source, files, setup }: Example) {
  const entries = Object.entries({ ...files, [MAIN_FILE]: setup === null ? source : `${setup}\n\n${source}` });
  const zip = zipSync(Object.fromEntries(entries.map(([path, text]) => [`program/${path}`, strToU8(text)])));
  const href = URL.createObjectURL(new Blob([zip as BlobPart], { type: "application/zip" }));
  make("a", { href, download: "program.zip" }).click();
  URL.revokeObjectURL(href);
}
