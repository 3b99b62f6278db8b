// What comes with any builtin: the parts of the Host and of the Program that builtins use in a page.
// locale-support.ts has the heavier ones. tests/components/page-host.test.ts fails if a builtin uses one that both lack.

import { PAGE_PROGRAM } from "../../browser/run.ts";
import { page } from "../../browser/transport.ts";
import { codeOf } from "../../builtins/code-of.ts";
import type { Builtin } from "../../builtins/declare.ts";
import type { Host } from "../../context/host.ts";

PAGE_PROGRAM.localeOf = () => page.translation?.locale ?? null;
PAGE_PROGRAM.print = (_, line) => console.log(line);

Object.assign(PAGE_PROGRAM.host, {
  encodeUtf8: (text) => new TextEncoder().encode(text),
  random: () => Math.random(),
  secureToken: (bytes) =>
    Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join(""),
} satisfies Partial<Host>);

export const codeIn = (group: readonly Builtin[], name: string) =>
  codeOf(group.find((builtin) => builtin.name === name) as Builtin);
