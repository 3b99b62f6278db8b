// A program means the same however an editor saved it.

import { expect, test } from "vitest";
import { runSource } from "../support/in-process.ts";
import { compileText, findingsOf } from "./support.ts";

const PROGRAM = `//! Prices.
use menü/café.qwe

fn label(größe) {
    let text = \`\${größe}
\${prix}\`
    <p title="a
b">
        one
        // a comment
        {text}
    </p>
}
print(label(2))
print(1 / (prix - 3))
`;

test.each<[string, (text: string) => string]>([
  ["as typed", (text) => text],
  ["with CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["with CR", (text) => text.replaceAll("\n", "\r")],
  ["with a byte order mark", (text) => `\ufeff${text}`],
  ["with tabs", (text) => text.replaceAll("    ", "\t")],
  ["without a last line break", (text) => text.trimEnd()],
  ["with an accent as two characters", (text) => text.replace("größe", "größe".normalize("NFD"))],
])("saved %s", async (_, save) => {
  const { printed, logged } = await runSource(save(PROGRAM), { "menü/café.qwe": save("let prix = 3\n") });
  expect(printed).toBe('<p title="a\nb">one2\n3</p>\n');
  expect(logged).toContain("main.qwe:15:");
  expect(findingsOf(save("let a = 1\n\nprint(b)\n"))).toEqual(["3 name_unknown"]);
});

test.each([
  ["print(“hi”)", "curly quote “ (U+201C)"],
  ['print("hi”)', "curly quote ” (U+201D)"],
  ["<a href=‘x’/>", "curly quote ‘ (U+2018)"],
  ["let\u00a0a = 1", "no-break space (U+00A0)"],
  ["<a\u00a0href=x/>", "no-break space (U+00A0)"],
  ["use\u00a0other", "no-break space (U+00A0)"],
  ["route GET\u00a0/ = 1", "no-break space (U+00A0)"],
  ["route GET /\u00a0= 1", "no-break space (U+00A0)"],
  ["print(2 – 1)", "en dash – (U+2013)"],
])("%s names the pasted character", (source, name) => {
  expect(compileText(source).diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining(name)]);
});
