import { readdirSync, readFileSync } from "node:fs";
import { createHighlighter } from "shiki";
import { expect, test } from "vitest";
import { quilloGrammar } from "../../site/code/browser-grammar.ts";
import { tokenize } from "../../site/code/tokens.ts";
import definition from "../../site/grammar/quillo.tmLanguage.json";

const coloured = (code: string) =>
  tokenize(quilloGrammar, code)
    .flat()
    .flatMap(({ text, kind }) => (kind && kind !== "mark" ? [`${kind}:${text}`] : []))
    .join(" ");

test.each([
  ["route GET /a/*rest = 1", "keyword:route constant:GET string:/a/*rest constant:1"],
  ["fn mcp f(a: str) with db", "keyword:fn keyword:mcp function:f type:str keyword:with type:db"],
  ["xs | sum", "call:sum"],
  ["db.one(x).get(y)", "call:db.one function:get"],
  ["a < b && c<d", ""],
  ["{ if: 0.40m }", "constant:0.40m"],
  ["`a${n}`", "string:`a keyword:${ keyword:} string:`"],
  ["<p.big>it's {n}<br> if</p> + 1", "tag:p type:.big keyword:{ keyword:} tag:br tag:p constant:1"],
  ['<Box a="x"/> // note', 'type:Box type:a string:"x" comment:// note'],
  ['"open\nlet x', 'string:"open keyword:let'],
])("%s", (code, kinds) => expect(coloured(code)).toBe(kinds));

test("Oniguruma and JavaScript read the grammar alike, and each file ends outside any construct", async () => {
  const oniguruma: any = (await createHighlighter({ langs: [definition as any], themes: [] })).getLanguage("quillo");
  const paths = ["site/server", "site/playground/starters"].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name}`),
  );
  for (const path of paths.filter((each) => each.endsWith(".qwe"))) {
    const code = `${readFileSync(path, "utf8")}let`;
    const lines = tokenize(quilloGrammar, code);
    expect(lines, path).toEqual(tokenize(oniguruma, code));
    expect(lines.at(-1), path).toEqual([{ text: "let", kind: "keyword" }]);
  }
});

test("no example leaves a construct open, to colour what follows it", () => {
  const pages = readdirSync("content", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".md"));
  const examples = pages.flatMap((name) => [
    ...readFileSync(`content/${name}`, "utf8").matchAll(/^```quillo\n(.*?)^```$/gms),
  ]);
  const open = examples.filter(([, code]) => tokenize(quilloGrammar, `${code}let`).at(-1)?.[0].kind !== "keyword");
  expect(open.map(([, code]) => code)).toEqual([]);
  expect(examples.length).toBeGreaterThan(250);
});
