#!/usr/bin/env node
// Runs every example of the site, and holds each to its output block.

import { Command, Option } from "commander";
import { ExampleCheck } from "../dist/sandbox/refcheck.js";
import { linkChecker } from "./refcheck/links.mjs";
import { CONTENT, contentPath, pagesIn, pagesNamed, readPage } from "./refcheck/page.mjs";
import { runExamples } from "./refcheck/pool.mjs";
import { missingPages, referenceProblems } from "./refcheck/reference.mjs";
import { syntaxProblems, tokensWithoutPage } from "./refcheck/syntax.mjs";

const BAD_USAGE = 2;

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

const pageCache = new Map();
const read = (path) => pageCache.get(path) ?? pageCache.set(path, readPage(path)).get(path);

const pages = [...new Set(chosenPaths())].map(read);
const examples = pages.flatMap((page) => page.examples.map(({ example }) => example));
const deadLinks = linkChecker(read);
const check = new ExampleCheck(write, console.log);
check.judge(pages, await runExamples(examples, host), (page) =>
  contentPath(page.path) === null ? [] : [...referenceProblems(page), ...syntaxProblems(page), ...deadLinks(page)],
);

if (command.args.length === 0) {
  for (const { name, path } of missingPages())
    check.report(path, { line: 1, message: `the builtin \`${name}\` has no page` });
  for (const { token, path } of tokensWithoutPage(read))
    check.report(path, { line: 1, message: `no page lists \`${token}\` among its \`tokens\`` });
}

console.log(check.summary);
process.exitCode = check.isOk ? 0 : 1;
