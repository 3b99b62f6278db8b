// The worker's entry. Parsing the compiler is most of a start, so the command runs from the bytecode that the build
// saved. Bytecode fits one version of Node alone, and any other parses the source.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { workerData } from "node:worker_threads";
import { SCRIPT_NAME } from "./script-name.ts";

const filename = join(__dirname, "main.cjs");
const bytecode = join(__dirname, `main.${process.version}-${process.arch}.bytecode`);
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
const script = new Script(readFileSync(filename, "latin1"), { filename: SCRIPT_NAME, cachedData });
// V8 compiles a function when it is first called, so the build saves the bytecode after a program has run.
if (workerData === "save bytecode") process.on("exit", () => writeFileSync(bytecode, script.createCachedData()));
script.runInThisContext()(require, filename);
