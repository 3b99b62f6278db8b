// Compares each example's output with its output block. `quillo docs --check` and this project's refcheck both use this
// code.

import { readFileSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { structuredPatch } from "diff";
import type { Outcome } from "../../testing/example.ts";
import type { PageExample, Problem } from "../../testing/remark-examples.ts";
import { counted } from "../../values/plural.ts";
import type { Page } from "./page.ts";
import type { Change } from "./write-output.ts";

const LAST_LINES_SHOWN = 20;
const LAST_CHARACTERS_SHOWN = 2000;

const shown = (path: string) => (relative(".", path).startsWith("..") ? path : relative(".", path));

function difference(written: string | null, actual: string): string {
  const { hunks } = structuredPatch("", "", written === null ? "" : `${written}\n`, `${actual}\n`);
  return hunks.map((hunk) => hunk.lines.join("\n")).join("\n...\n");
}

function outputSoFar({ output }: Outcome): string {
  const lines = output.slice(-LAST_CHARACTERS_SHOWN).split("\n");
  return output === "" ? "" : `\nits output ended:\n${lines.slice(-LAST_LINES_SHOWN).join("\n").replace(/^/gm, "| ")}`;
}

/** The report of one run. With `writes`, a stale output block is rewritten and is no problem. */
export class ExampleCheck {
  isOk = true;
  private passed = 0;
  private failed = 0;

  constructor(
    private readonly writes: boolean,
    private readonly print: (line: string) => void,
  ) {}

  get summary(): string {
    return `${this.passed} passed, ${this.failed} failed`;
  }

  report(path: string, { line, message }: Problem): void {
    this.print(`${shown(path)}:${line}: ${message.replaceAll("\n", "\n    ")}`);
    this.isOk = false;
  }

  /** `outcomes` has one for each example of the pages, in order. */
  judge<P extends Page>(
    pages: readonly P[],
    outcomes: readonly Outcome[],
    moreProblems: (page: P) => Problem[] = () => [],
  ): void {
    let next = 0;
    for (const page of pages) {
      const problems = [...page.problems, ...moreProblems(page)];
      const changes: Change[] = [];
      for (const found of page.examples) {
        const outcome = outcomes[next++];
        const problem = this.problemOf(page, found, outcome);
        this[problem ? "failed" : "passed"]++;
        if (problem) problems.push(problem);
        else if (outcome.output !== found.output) changes.push({ fences: found.fences, output: outcome.output });
      }
      for (const problem of problems.sort((a, b) => a.line - b.line)) this.report(page.path, problem);
      if (changes.length > 0) this.write(page, changes);
    }
  }

  private problemOf(page: Page, found: PageExample, outcome: Outcome): Problem | null {
    const { line, output } = found;
    const open = page.openFenceOf(found);
    if (open !== undefined) return { line: open, message: "this fence is never closed" };
    if (outcome.problem !== null) return { line, message: outcome.problem + outputSoFar(outcome) };
    if (this.writes || outcome.output === output) return null;
    const cause = output === null ? "the example has no output block" : "the output block is stale";
    return { line, message: `${cause} (--write mends it)\n${difference(output, outcome.output)}` };
  }

  private write({ path, mark, text, rewritten }: Page, changes: readonly Change[]): void {
    if (readFileSync(path, "utf8") !== mark + text) {
      this.report(path, { line: 1, message: "the page was edited while its examples ran: run again" });
      return;
    }
    writeFileSync(path, mark + rewritten(changes));
    this.print(`${shown(path)}: wrote ${counted(changes.length, "output block")}`);
  }
}
