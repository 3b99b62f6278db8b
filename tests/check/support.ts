import { createNodeHost } from "../../runtime/hosts/node/host.ts";
import { compile } from "../../runtime/program.ts";

const host = createNodeHost({ folder: import.meta.dirname });

/** Compiles a program of one file, which is never on disk. */
export function compileText(text: string, check = true) {
  host.readSource = (path) => (path === "main.qwe" ? text : null);
  return compile(host, { main: "main.qwe", check });
}

/** Each finding as `LINE CODE`. */
export const findingsOf = (text: string) => compileText(text).diagnostics.map(({ at, code }) => `${at.line} ${code}`);
