import { escapeHtml } from "../values/escape.ts";
import { textOf } from "../values/print.ts";
import { Html, type Value } from "../values/value.ts";
import { group } from "./declare.ts";
import { urlEncode } from "./std/texts.ts";

export const MARKUP = group({ group: "HTML, Markdown and URLs", pure: true }, [
  {
    name: "raw",
    parameters: { markup: { type: "any", about: "Text that you wrote or made safe", usedAs: "markup" } },
    result: "html",
    summary: "Marks trusted text as html, so that markup does not escape it.",
    textOrigin: "escaped",
    exactResult: true,
    run: (ctx, value: Value) => new Html(textOf(value, ctx.mask)),
  },
  {
    name: "html_unchecked",
    parameters: { text: { type: "str", about: "HTML that you have made safe" } },
    result: "str",
    summary: "Lets text that came from a request be used as HTML; it escapes nothing.",
    textOrigin: "escaped",
    run: (_, text: string) => text,
  },
  {
    name: "escape",
    parameters: { value: { type: "any", about: "Any value, taken as its text" } },
    result: "str",
    summary: "Writes the characters that mean something in HTML as entities.",
    textOrigin: "escaped",
    exactResult: true,
    run: (ctx, value: Value) => escapeHtml(textOf(value, ctx.mask)),
  },
  {
    name: "url_encode",
    parameters: { value: { type: "any", about: "One part of a URL, or a map for a query string" } },
    result: "str",
    summary: "Percent-encodes a value for a URL, or makes a query string of a map.",
    textOrigin: "url-encoded",
    run: (ctx, value: Value) => urlEncode(value, ctx.mask),
  },
  {
    name: "classes",
    parameters: {},
    result: "list<str>",
    summary: "Lists every class name written in the program's markup.",
    run: (ctx) => ctx.program.definitions.classes,
  },
  {
    name: "css",
    parameters: { text: { type: "str", about: "A template of CSS" } },
    result: "str",
    summary: "Tags a template as CSS, and keeps its interpolated values from ending a rule.",
    run: (_, text: string) => text,
  },
  {
    name: "sql",
    parameters: { text: { type: "str", about: "A template of SQL" } },
    result: "str",
    summary: "Tags a template as SQL for readers and editors; it escapes nothing.",
    resultHolds: "same-parts",
    run: (_, text: string) => text,
  },
  {
    name: "markdown",
    parameters: {
      source: { type: "str", about: "CommonMark text", usedAs: "markup" },
      options: {
        type: "map?",
        about: "What is rendered",
        optional: true,
        options: {
          html: {
            type: "bool",
            about: "Lets HTML in the source pass through. Only for text that you trust",
            default: "`false`",
          },
          inline: {
            type: "bool",
            about: "Writes no block tags: paragraphs, headings, items and lines are joined by `<br>`",
            default: "`false`",
          },
          autolink: {
            type: "bool",
            about:
              "Makes links of bare addresses that have a scheme, such as `https://example.com`, and of mail addresses",
            default: "`false`",
          },
          fence_meta: {
            type: "bool",
            about: "Keeps the words after a fence's language, in the attribute `data-meta` of its `<pre>`",
            default: "`false`",
          },
        },
      },
    },
    result: "html",
    summary: "Renders Markdown as html, safely for text that visitors wrote.",
    textOrigin: "escaped",
    load: async () => (await import("./std/markdown.ts")).markdown,
  },
]);
