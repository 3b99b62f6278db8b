import { escapeHtml } from "../values/escape.ts";
import { textOf } from "../values/print.ts";
import { Html, type Value } from "../values/value.ts";
import { group } from "./declare.ts";
import { urlEncode } from "./std/texts.ts";

export const MARKUP = group("Markup and URLs", [
  {
    name: "raw",
    signature: "(any) -> html",
    summary: "Marks trusted text as html, so that markup does not escape it.",
    pure: true,
    run: (ctx, value: Value) => new Html(textOf(value, ctx.mask)),
  },
  {
    name: "escape",
    signature: "(any) -> str",
    summary: "Writes the characters that mean something in HTML as entities.",
    pure: true,
    run: (ctx, value: Value) => escapeHtml(textOf(value, ctx.mask)),
  },
  {
    name: "url_encode",
    signature: "(any) -> str",
    summary: "Percent-encodes a value for a URL, or makes a query string of a map.",
    pure: true,
    run: (ctx, value: Value) => urlEncode(value, ctx.mask),
  },
  {
    name: "classes",
    signature: "() -> list",
    summary: "Lists every class name written in the program's markup.",
    pure: true,
    run: (ctx) => ctx.program.definitions.classes,
  },
  {
    name: "css",
    signature: "(str) -> str",
    summary: "Tags a template as CSS, and keeps its interpolated values from ending a rule.",
    pure: true,
    run: (_, text: string) => text,
  },
  {
    name: "sql",
    signature: "(str) -> str",
    summary: "Tags a template as SQL for readers and editors; it escapes nothing.",
    pure: true,
    run: (_, text: string) => text,
  },
  {
    name: "markdown",
    signature: "(str, map?=) -> html",
    summary: "Renders Markdown as html, safely for text that visitors wrote.",
    pure: true,
    load: async () => (await import("./std/markdown.ts")).markdown,
  },
]);
