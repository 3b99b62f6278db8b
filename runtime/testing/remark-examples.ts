// Groups a page's fences into examples. The site and refcheck both read pages through this plugin.

import type { Code as Fence, Root } from "mdast";
import { visit } from "unist-util-visit";
import type { Example } from "./example.ts";

export interface Problem {
  line: number;
  message: string;
}

export interface PageExample {
  example: Example;
  /** What its output block says. */
  output: string | null;
  line: number;
  fences: Fences;
}

export interface Fences {
  setups: Fence[];
  files: Fence[];
  /** Files of earlier examples, marked `keep`, that this one has too. */
  kept: Fence[];
  /** Null for a further scenario, which runs a fresh copy of the example above it. */
  main: Fence | null;
  scenario: Fence | null;
  output: Fence | null;
}

const MODES: Record<string, Example["mode"]> = { "": "run", error: "error", check: "check" };

const textOf = (fence: Fence) => fence.value.replace(/\r\n?/g, "\n");
const sourceOf = (fence: Fence) => `${textOf(fence)}\n`;
const lineOf = (fence: Fence) => fence.position?.start.line ?? 1;

/** The PATH of a `LANG file=PATH` or `LANG file=PATH keep` fence, else null. */
export const filePathOf = (fence: Fence) => /^file=(\S+)( +keep)?$/.exec(fence.meta?.trim() ?? "")?.[1] ?? null;

class Grouping {
  examples: PageExample[] = [];
  problems: Problem[] = [];
  setups: Fence[] = [];
  files: Fence[] = [];
  kept: Fence[] = [];

  add(fence: Fence) {
    const word = fence.meta?.trim() ?? "";
    if (filePathOf(fence) !== null) this.addFile(fence);
    else if (fence.lang === "output") this.addOutput(fence);
    else if (fence.lang !== "quillo") return;
    else if (word === "setup") this.setups.push(fence);
    else if (word === "try") this.addScenario(fence);
    else if (Object.hasOwn(MODES, word)) this.addExample(fence, MODES[word]);
    else this.report(fence, `unknown fence \`quillo ${word}\`: the words are error, check, setup, try and file=PATH`);
  }

  finish() {
    for (const fence of [...this.setups, ...this.files]) this.report(fence, "no example follows this fence");
  }

  report(fence: Fence, message: string) {
    this.problems.push({ line: lineOf(fence), message });
  }

  /** The example above, unless the next one has already begun. */
  get above() {
    return this.setups.length + this.files.length === 0 ? this.examples.at(-1) : undefined;
  }

  addFile(fence: Fence) {
    const path = filePathOf(fence) ?? "";
    if (path.split("/").some((segment) => ["", ".", ".."].includes(segment))) {
      this.report(fence, `\`${path}\` is not a plain path inside the example's folder`);
    } else if (path === "main.qwe" || this.files.some((other) => filePathOf(other) === path)) {
      this.report(fence, `the example already has a file \`${path}\``);
    } else this.files.push(fence);
  }

  addExample(main: Fence, mode: Example["mode"]) {
    const setups = this.setups.splice(0);
    const files = this.files.splice(0);
    const kept = this.kept.filter((old) => !files.some((file) => filePathOf(file) === filePathOf(old)));
    this.kept = [...kept, ...files.filter((file) => / keep\s*$/.test(file.meta ?? ""))];
    const example = {
      mode,
      source: sourceOf(main),
      setup: setups.length > 0 ? setups.map(sourceOf).join("") : null,
      files: Object.fromEntries([...kept, ...files].map((file) => [filePathOf(file), sourceOf(file)])),
      scenario: null,
    };
    const fences = { setups, files, kept, main, scenario: null, output: null };
    this.examples.push({ example, output: null, line: lineOf(main), fences });
  }

  addScenario(scenario: Fence) {
    const { above } = this;
    if (!above) return this.report(scenario, "this scenario has no example above it");
    const example = { ...above.example, scenario: sourceOf(scenario) };
    if (above.fences.scenario || above.fences.output) {
      const fences = { setups: [], files: [], kept: [], main: null, scenario, output: null };
      this.examples.push({ example, output: null, line: lineOf(scenario), fences });
    } else {
      above.example = example;
      above.fences.scenario = scenario;
    }
  }

  addOutput(output: Fence) {
    const { above } = this;
    if (!above || above.fences.output) return this.report(output, "this output block belongs to no example");
    above.fences.output = output;
    above.output = textOf(output);
  }
}

export function examplesIn(tree: Root): { examples: PageExample[]; problems: Problem[] } {
  const grouping = new Grouping();
  visit(tree, "code", (fence) => void grouping.add(fence));
  grouping.finish();
  return { examples: grouping.examples, problems: grouping.problems };
}

/** As a remark plugin. It leaves `file.data.examples` and `file.data.exampleProblems`, and the tree as it was. */
export function remarkExamples() {
  return (tree: Root, file: { data: object }): void => {
    const { examples, problems } = examplesIn(tree);
    Object.assign(file.data, { examples, exampleProblems: problems });
  };
}
