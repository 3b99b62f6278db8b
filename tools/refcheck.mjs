#!/usr/bin/env node
// Runs every example of the site, and holds each to its output block.

import { readFileSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { Command, Option } from "commander";
import { structuredPatch } from "diff";
import { linkChecker } from "./refcheck/links.mjs";
import { CONTENT, contentPath, pagesIn, pagesNamed, readPage } from "./refcheck/page.mjs";
import { runExamples } from "./refcheck/pool.mjs";
import { missingPages, referenceProblems } from "./refcheck/reference.mjs";
import { syntaxProblems, tokensWithoutPage } from "./refcheck/syntax.mjs";
import { isClosed, withOutputs } from "./refcheck/write-output.mjs";

const BAD_USAGE = 2;
const LAST_LINES_SHOWN = 20;
const LAST_CHARACTERS_SHOWN = 2000;

const command = new Command("refcheck")
  .description("Runs the examples in Markdown pages, and compares what they give with their output blocks.")
  .argument("[pages...]", "names of pages, or paths of Markdown files or folders (default: all of content/)")
  .option("--write", "rewrite the output blocks")
  .addOption(new Option("--host <host>", "where examples run").choices(["sandbox", "node"]).default("sandbox"))
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : BAD_USAGE))
  .parse();
const { write, host } = command.opts();

function chosenPaths() {
  if (command.args.length === 0) return pagesIn(CONTENT);
  return command.args.flatMap((word) => {
    const paths = pagesNamed(word);
    if (paths.length === 0) command.error(`refcheck: there is no page or Markdown file \`${word}\``);
    return paths;
  });
}

const shown = (path) => (relative(".", path).startsWith("..") ? path : relative(".", path));

function report(path, { line, message }) {
  console.log(`${shown(path)}:${line}: ${message.replaceAll("\n", "\n    ")}`);
  process.exitCode = 1;
}

function difference(written, actual) {
  const { hunks } = structuredPatch("", "", written === null ? "" : `${written}\n`, `${actual}\n`);
  return hunks.map((hunk) => hunk.lines.join("\n")).join("\n...\n");
}

function outputSoFar({ output }) {
  const lines = output.slice(-LAST_CHARACTERS_SHOWN).split("\n");
  return output === "" ? "" : `\nits output ended:\n${lines.slice(-LAST_LINES_SHOWN).join("\n").replace(/^/gm, "| ")}`;
}

function problemOf(page, { fences, line, output }, outcome) {
  const open = [fences.main, fences.scenario, fences.output].find((fence) => fence && !isClosed(page.text, fence));
  if (open) return { line: open.position.start.line, message: "this fence is never closed" };
  if (outcome.problem !== null) return { line, message: outcome.problem + outputSoFar(outcome) };
  if (write || outcome.output === output) return null;
  const cause = output === null ? "the example has no output block" : "the output block is stale";
  return { line, message: `${cause} (--write mends it)\n${difference(output, outcome.output)}` };
}

function writeOutputs({ path, mark, text }, changes) {
  if (readFileSync(path, "utf8") !== mark + text) {
    return report(path, { line: 1, message: "the page was edited while its examples ran: run again" });
  }
  writeFileSync(path, mark + withOutputs(text, changes));
  console.log(`${shown(path)}: wrote ${changes.length} output block${changes.length === 1 ? "" : "s"}`);
}

const pageCache = new Map();
const read = (path) => pageCache.get(path) ?? pageCache.set(path, readPage(path)).get(path);

const pages = [...new Set(chosenPaths())].map(read);
const examples = pages.flatMap((page) => page.examples.map(({ example }) => example));
const outcomes = (await runExamples(examples, host)).values();
const deadLinks = linkChecker(read);
let failed = 0;

for (const page of pages) {
  const problems = [...page.problems];
  if (contentPath(page.path) !== null)
    problems.push(...referenceProblems(page), ...syntaxProblems(page), ...deadLinks(page));
  const changes = [];
  for (const found of page.examples) {
    const outcome = outcomes.next().value;
    const problem = problemOf(page, found, outcome);
    if (problem) {
      problems.push(problem);
      failed++;
    } else if (outcome.output !== found.output) changes.push({ fences: found.fences, output: outcome.output });
  }
  for (const problem of problems.sort((a, b) => a.line - b.line)) report(page.path, problem);
  if (changes.length > 0) writeOutputs(page, changes);
}

if (command.args.length === 0) {
  for (const { name, path } of missingPages())
    report(path, { line: 1, message: `the builtin \`${name}\` has no page` });
  for (const { token, path } of tokensWithoutPage(read))
    report(path, { line: 1, message: `no page lists \`${token}\` among its \`tokens\`` });
}

console.log(`${examples.length - failed} passed, ${failed} failed`);
