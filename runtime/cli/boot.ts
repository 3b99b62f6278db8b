// The worker's entry. It starts the command's bundle from the bytecode that the build saved for this Node, so that
// nothing is parsed at start. Any other Node compiles the source as usual.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

const filename = join(__dirname, "main.cjs");
const bytecode = join(__dirname, `main.${process.version}-${process.arch}.bytecode`);
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require, filename);
