// Groups a page's fences into examples. The site and refcheck both read pages through this plugin.

import { visit } from "unist-util-visit";

/**
 * @typedef {import("mdast").Code} Fence
 * @typedef {{ line: number, message: string }} Problem
 * @typedef {object} PageExample
 * @property {import("#sandbox").Example} example
 * @property {string | null} output What its output block says now.
 * @property {number} line
 * @property {Fences} fences
 *
 * @typedef {object} Fences
 * @property {Fence[]} setups
 * @property {Fence[]} files
 * @property {Fence[]} kept Files of earlier examples, marked `keep`, that this one has too.
 * @property {Fence | null} main Null for a further scenario, which runs a fresh copy of the example above it.
 * @property {Fence | null} scenario
 * @property {Fence | null} output
 */

const MODES = { "": "run", error: "error", check: "check" };

const textOf = (fence) => fence.value.replace(/\r\n?/g, "\n");
const sourceOf = (fence) => `${textOf(fence)}\n`;
const lineOf = (fence) => fence.position?.start.line ?? 1;

/** The PATH of a `LANG file=PATH` or `LANG file=PATH keep` fence, else null. */
export const filePathOf = (fence) => /^file=(\S+)( +keep)?$/.exec(fence.meta?.trim() ?? "")?.[1] ?? null;

class Grouping {
  /** @type {PageExample[]} */
  examples = [];
  /** @type {Problem[]} */
  problems = [];
  setups = [];
  files = [];
  kept = [];

  add(fence) {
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

  report(fence, message) {
    this.problems.push({ line: lineOf(fence), message });
  }

  /** The example above, unless the next one has already begun. */
  get above() {
    return this.setups.length + this.files.length === 0 ? this.examples.at(-1) : undefined;
  }

  addFile(fence) {
    const path = filePathOf(fence);
    if (path.split("/").some((piece) => ["", ".", ".."].includes(piece))) {
      this.report(fence, `\`${path}\` is not a plain path inside the example's folder`);
    } else if (path === "main.qwe" || this.files.some((other) => filePathOf(other) === path)) {
      this.report(fence, `the example already has a file \`${path}\``);
    } else this.files.push(fence);
  }

  addExample(main, mode) {
    const setups = this.setups.splice(0);
    const files = this.files.splice(0);
    const kept = this.kept.filter((old) => !files.some((file) => filePathOf(file) === filePathOf(old)));
    this.kept = [...kept, ...files.filter((file) => / keep\s*$/.test(file.meta))];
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

  addScenario(scenario) {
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

  addOutput(output) {
    const { above } = this;
    if (!above || above.fences.output) return this.report(output, "this output block belongs to no example");
    above.fences.output = output;
    above.output = textOf(output);
  }
}

/**
 * Leaves `file.data.examples` (PageExample[]) and `file.data.exampleProblems` (Problem[]), and the tree as it was.
 */
export default function remarkExamples() {
  return (tree, file) => {
    const grouping = new Grouping();
    visit(tree, "code", (fence) => void grouping.add(fence));
    grouping.finish();
    file.data.examples = grouping.examples;
    file.data.exampleProblems = grouping.problems;
  };
}
