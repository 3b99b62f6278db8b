import { readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { isTestFile } from "../../analysis/resolve/files.ts";
import { programAround } from "../../api/program-files.ts";
import { getOrAdd } from "../../context/maps.ts";
import { writeOutput } from "../../hosts/node/output.ts";
import { pathFrom } from "../../hosts/node/paths.ts";
import { type Example, MAIN_FILE } from "../../testing/example.ts";
import { filesIn, filesUnder } from "../project-files.ts";
import { ExampleCheck } from "./check.ts";
import { readComments, readPage } from "./page.ts";
import { runInWorkers } from "./pool.ts";

const USES_MAIN = /^use[ \t]+["']?main(\.qwe)?["']?[ \t]*$/m;

/** A project's code and migrations. Its data and its `.env` are not given to examples. */
function sourcesOf(folder: string): Record<string, string> {
  const paths = filesIn(folder, [".qwe", ".sql", ".js", ".mjs"]).filter((path) => !isTestFile(path));
  return Object.fromEntries(paths.map((path) => [pathFrom(folder, path), readFileSync(path, "utf8")]));
}

/**
 * Adds a project's files to an example. `path` is the file that holds the example: one in a doc comment can use that
 * file's names.
 */
function inProject(example: Example, path: string, { [MAIN_FILE]: main, ...others }: Record<string, string>): Example {
  const files = { ...others, ...example.files };
  // An example is normally the main file. One that needs the project's own main file runs after it instead, as a
  // scenario.
  if (main !== undefined && (path === MAIN_FILE || USES_MAIN.test(example.source)))
    return {
      ...example,
      files,
      source: main,
      scenario: example.source.replace(USES_MAIN, "") + (example.scenario ?? ""),
    };
  return {
    ...example,
    files,
    source: Object.hasOwn(others, path) ? `use ${JSON.stringify(path)}; ${example.source}` : example.source,
  };
}

/** `quillo docs --check` and `--write`. Gives the exit status. */
export async function checkExamples(paths: readonly string[], writes: boolean): Promise<number> {
  const pages = filesUnder(paths, [".md", ".qwe"]).map((path) =>
    path.endsWith(".md") ? readPage(path) : readComments(path),
  );
  const projects = new Map<string, Record<string, string>>();
  const examples = pages.flatMap(({ path, examples }) => {
    if (examples.length === 0) return [];
    const own = dirname(resolve(path));
    const folder = programAround(own) ?? (relative(".", own).startsWith("..") ? own : resolve("."));
    const sources = getOrAdd(projects, folder, sourcesOf);
    return examples.map(({ example }) => inProject(example, pathFrom(folder, path), sources));
  });
  const check = new ExampleCheck(writes, (line) => writeOutput(`${line}\n`));
  check.judge(pages, await runInWorkers(examples, new URL("./example-worker.js", import.meta.url)));
  writeOutput(`${check.summary}\n`);
  return check.isOk ? 0 : 1;
}
