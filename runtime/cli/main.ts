import { Command } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { writeError, writeOutput } from "../hosts/node/output.ts";
import { withRunOptions } from "./run-options.ts";

const BAD_USAGE = 2;

const quillo = new Command("quillo")
  .description("Runs, checks and tests Quillo programs.")
  .version(packageJson.version)
  .configureOutput({ writeOut: writeOutput, writeErr: writeError })
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : BAD_USAGE));

// Each action imports its code, so that a command loads only what it needs.

// run
withRunOptions(quillo.command("run"))
  .description("check a program and run it, then serve it if it has routes, tools or jobs")
  .argument("[file]", "the main file, or its folder (default: main.qwe)")
  .argument("[args...]", "for the program's args(); put -- before any that open with a dash")
  .action(async (file, args, options) => (await import("./run.ts")).run(file, args, options));

// check, lsp

// mcp, docs

// test, new

// repl

await quillo.parseAsync();
