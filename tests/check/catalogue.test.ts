// Every diagnostic has an entry in the guides, whose example causes it.

import { readdirSync, readFileSync } from "node:fs";
import { parse } from "es-module-lexer/js";
import { expect, test } from "vitest";
import { namesIn } from "../../runtime/analysis/database/schema.ts";
import { exportsIn } from "../../runtime/hosts/common/module-exports.ts";
import { createSqlInspector } from "../../runtime/hosts/node/sql-inspector.ts";
import { analyse } from "../../runtime/program.ts";

const inspectSql = createSqlInspector("wait");

const GUIDES = new URL("../../content/guides/", import.meta.url);

const codes = Object.values(import.meta.glob("../../runtime/{syntax,analysis}/**/catalogue.ts", { eager: true }))
  .flatMap((catalogue) => Object.values(catalogue))
  .flatMap(({ code }) => code ?? []);

const entries = readdirSync(GUIDES)
  .filter((name) => name.startsWith("diagnostics"))
  .flatMap((name) => readFileSync(new URL(name, GUIDES), "utf8").split(/^### /m).slice(1))
  .map((text) => ({ code: text.slice(0, text.indexOf("\n")), text }));

test("each code has one definition and one entry", () => {
  expect(new Set(codes).size).toBe(codes.length);
  expect(entries.map(({ code }) => code).sort()).toEqual(codes.toSorted());
});

test.each(entries)("the example of $code causes it", ({ code, text }) => {
  const fences = text.matchAll(/^```(?:quillo|js|sql) (?:check|file=(\S+))\n(.*?)^```$/gms);
  const files = new Map([...fences].map(([, path = "main.qwe", source]) => [path, source]));
  const inspectModule = (specifier) => {
    const source = files.get(specifier.replace("./", ""));
    return source === undefined ? { problem: "" } : exportsIn(source, parse);
  };
  const listFolder = (folder) => namesIn(folder, files.keys());
  const host = { readSource: (path) => files.get(path) ?? null, listFolder, inspectSql, inspectModule };
  // Under --no-check, a few stand in for a finding of the checker's.
  const diagnostics = [true, false].flatMap((check) => analyse(host, { main: "main.qwe", check }).diagnostics);
  expect(diagnostics.map((diagnostic) => diagnostic.code)).toContain(code);
});
