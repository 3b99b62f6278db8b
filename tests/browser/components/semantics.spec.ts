import { createNodeHost } from "../../../runtime/hosts/node/host.ts";
import { compile } from "../../../runtime/program.ts";
import { parse } from "../../../runtime/syntax/parse.ts";
import { loadLibrary } from "../../../runtime/web/components/library.ts";
import { bundleScript, editionFor, runtimeScript } from "../../../runtime/web/components/scripts.ts";
import { readCases } from "../../support/cases.ts";
import { expect, test } from "./fixtures.ts";

/** The case's script as a constant's code, which a page runs as its script loads. Null if it needs the server. */
async function pageScript(source: string): Promise<string | null> {
  const statements = parse("main.qwe", source).file.body.map(({ kind, at }) => [kind, source.slice(at.start, at.end)]);
  const textOf = (isType: boolean) =>
    statements.flatMap(([kind, text]) => ((kind === "typedef") === isType ? text : [])).join("\n");
  const program = `${textOf(true)}\nfn script() {\n${textOf(false)}\nnull\n}\nlet RAN = [script][0]()\ncomponent Case() = RAN`;
  const host = { ...createNodeHost({ folder: "." }), readSource: () => program };
  const code = compile(host, { main: "main.qwe", check: false }).code?.browser;
  if (!code) return null;
  const library = await loadLibrary(code);
  const edition = editionFor(library, code.units);
  return `${runtimeScript(library, edition)};${bundleScript(edition, code.units, () => undefined)}`;
}

for (const file of ["language.cases", "compiler.cases", "stdlib.cases"]) {
  test(`the scripts of ${file} print the same in the browser`, async ({ page }) => {
    let count = 0;
    for (const { name, files, expected } of readCases(file)) {
      const source = files["main.qwe"];
      // A page has no files, calls `markdown` over the network, and has a smaller stack.
      if (expected.prints === undefined || /\buse |markdown|\b(9|10)_?\d{3}\b/.test(source)) continue;
      // It has no top level either, and writes the text of markup from its nodes, which may spell attributes differently.
      if (/top level/.test(name) || /<\w+ \w+=|<svg/.test(expected.prints)) continue;
      const script = await pageScript(source);
      if (script === null) continue;
      const outcome = await page.evaluate(`(async () => {
        const lines = [];
        let failed = false;
        console.log = (line) => lines.push(line);
        try { (() => { ${script} })(); await quilloBundle(quilloRuntime, { base: "" }) } catch { failed = true }
        return { prints: lines.join("\\n").replace(/\\n+$/, ""), failed };
      })()`);
      expect.soft(outcome, name).toEqual({ prints: expected.prints, failed: expected.fails !== undefined });
      count++;
    }
    expect(count).toBeGreaterThan(10);
  });
}
