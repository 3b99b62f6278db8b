// Reads tests/cases/*.cases. The format is in tests/cases/README.md.

import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("../cases/", import.meta.url);
const SECTION = /^--- (file \S+|prints|fails|logs|check|http)[ \t]*\n/m;

export interface Case {
  name: string;
  files: Record<string, string>;
  expected: { prints?: string; fails?: string; logs?: string; check?: string; http?: string };
}

export const trimEnd = (text: string) => text.replace(/\n+$/, "");
export const linesOf = (text = "") => text.split("\n").filter((line) => line.trim() !== "");

export const caseFiles = () => readdirSync(FOLDER).filter((name) => name.endsWith(".cases"));

export function readCases(file: string): Case[] {
  const blocks = readFileSync(new URL(file, FOLDER), "utf8").split(/^=== /m).slice(1);
  return blocks.map((block) => {
    const name = block.slice(0, block.indexOf("\n"));
    const [program, ...sections] = `${block.slice(name.length + 1)}\n`.split(SECTION);
    const one: Case = { name, files: { "main.qwe": `${trimEnd(program)}\n` }, expected: {} };
    for (let at = 0; at < sections.length; at += 2) {
      const [heading, text] = [sections[at], trimEnd(sections[at + 1])];
      if (heading.startsWith("file ")) one.files[heading.slice(5)] = `${text}\n`;
      else one.expected[heading as keyof Case["expected"]] = text;
    }
    if (Object.keys(one.expected).length === 0) throw new Error(`${file}: "${name}" expects nothing`);
    return one;
  });
}
