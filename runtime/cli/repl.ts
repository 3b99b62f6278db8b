import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { isatty, ReadStream, WriteStream } from "node:tty";
import type { MainFile } from "../api/program-files.ts";
import { Exit } from "../context/signals.ts";
import { createNodeHost } from "../hosts/node/host.ts";
import { standardInput } from "../hosts/node/input.ts";
import { writeError, writeOutput } from "../hosts/node/output.ts";
import { analyse } from "../program.ts";
import { nestedText } from "../values/print.ts";
import { type DataDirFlag, withDataDir } from "./data-dir.ts";
import { findMain, reportLoadProblem } from "./load-program.ts";
import { isUnfinished, ReplSession } from "./repl-session.ts";

const HISTORY_SIZE = 1000;

/** A line editor whose history is kept in a file, newest line first. */
function lineEditor(input: ReadStream) {
  const path = process.env.QUILLO_HISTORY ?? join(homedir(), ".quillo_history");
  const history = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  const editor = createInterface({ input, output: new WriteStream(1), history, historySize: HISTORY_SIZE });
  editor.on("history", function save(lines: string[]) {
    try {
      writeFileSync(path, lines.join("\n"), { mode: 0o600 });
    } catch (error) {
      editor.off("history", save);
      writeError(`quillo: the history is not being kept: ${(error as Error).message}\n`);
    }
  });
  return editor;
}

/** Without an argument, main.qwe is loaded only if it is a server. Running a script could do anything. */
function programToLoad(file: string | undefined): MainFile | null {
  if (file !== undefined) return findMain(file);
  if (!existsSync("main.qwe")) return null;
  const found = findMain();
  const { analysis } = analyse(createNodeHost(found), { main: found.main, check: false });
  return analysis.facts.answersRequests ? found : null;
}

/** Gives the exit status. */
export async function repl(file: string | undefined, flags: DataDirFlag & { app: boolean }): Promise<number> {
  const app = flags.app ? programToLoad(file) : null;
  const folder = app?.folder ?? process.cwd();
  const session = new ReplSession(await withDataDir(createNodeHost({ folder }), flags, folder));
  try {
    if (app) await session.evaluate(`use ${nestedText(app.main)}`);
  } catch (thrown) {
    await session.end();
    return reportLoadProblem(thrown);
  }
  const terminal = isatty(0) && isatty(1) ? new ReadStream(0) : null;
  const lines = terminal ? lineEditor(terminal) : createInterface({ input: standardInput() });
  let entry = "";
  let status = 0;
  const prompt = () => {
    lines.setPrompt(entry === "" ? "> " : "... ");
    if (terminal) lines.prompt();
  };
  lines.on("SIGINT", () => {
    entry = "";
    lines.write(null, { ctrl: true, name: "e" });
    lines.write(null, { ctrl: true, name: "u" });
    writeOutput("\n");
    prompt();
  });

  /** False once the program has asked to exit. */
  const runEntry = async () => {
    const text = entry;
    entry = "";
    // Out of raw mode, Ctrl-C can end an endless loop.
    terminal?.setRawMode(false);
    try {
      const value = await session.evaluate(text);
      if (value !== null) writeOutput(`${nestedText(value)}\n`);
    } catch (thrown) {
      const problem = reportLoadProblem(thrown);
      if (thrown instanceof Exit || !terminal) status = problem;
      return !(thrown instanceof Exit);
    } finally {
      terminal?.setRawMode(true);
    }
    return true;
  };

  if (terminal)
    writeOutput(`Quillo${app ? `, with ${app.main} loaded` : ""}. Ctrl-D leaves; Ctrl-C drops what you have typed.\n`);
  prompt();
  for await (const line of lines) {
    entry += `${line}\n`;
    if (!isUnfinished(entry) && !(await runEntry())) break;
    prompt();
  }
  if (entry !== "") await runEntry();
  await session.end();
  return status;
}
