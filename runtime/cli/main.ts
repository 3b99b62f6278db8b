import { Command, Option } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { writeError, writeOutput } from "../hosts/node/output.ts";
import { dataDirOption } from "./data-dir.ts";
import { redirectConsole } from "./js-console.ts";
import { withRunOptions } from "./run-options.ts";

const BAD_USAGE = 2;

redirectConsole(writeOutput);
const MAIN_FILE_HELP = "the main file, or its folder (default: main.qwe)";

const quillo = new Command("quillo")
  .description("Runs, checks and tests Quillo programs.")
  .version(packageJson.version)
  .showHelpAfterError("Add --help to see how it is used.")
  .configureOutput({ writeOut: writeOutput, writeErr: writeError })
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : BAD_USAGE));

// Each action imports its code, so that a command loads only what it needs.

withRunOptions(quillo.command("run"))
  .description("check a program and run it, then serve it if it has routes, tools or jobs")
  .argument("[file]", MAIN_FILE_HELP)
  .usage("[options] [file] [-- words for args()]")
  .allowExcessArguments()
  .action(async (_, options, command: Command) => {
    const dashes = process.argv.indexOf("--");
    const words = dashes < 0 ? [] : process.argv.slice(dashes + 1);
    const [file, spare] = command.args.slice(0, command.args.length - words.length);
    if (spare !== undefined) command.error(`error: unexpected "${spare}": put -- before words for the program`);
    await (await import("./run.ts")).run(file, words, options);
  });

quillo
  .command("check")
  .description("report a program's mistakes without running it")
  .argument("[file]", "the main file, its folder, or a file of its tests (default: main.qwe)")
  .option("--json", "write the findings to stdout as JSON")
  .action(async (file, flags) => process.exit(await (await import("./check.ts")).check(file, flags)));

quillo
  .command("fmt")
  .description("lay out .qwe files in Quillo's one style")
  .argument("[paths...]", "files or folders, or - for stdin and stdout (default: this folder)")
  .option("--check", "change nothing: list the files that would change, and exit with 1 if there are any")
  .action(async (paths, flags) => process.exit(await (await import("./fmt.ts")).fmt(paths, flags)));

quillo
  .command("mcp")
  .description("serve a program's tools to one AI client, on stdin and stdout")
  .argument("[file]", MAIN_FILE_HELP)
  .option("--no-check", "skip the static check")
  .addOption(dataDirOption())
  .action(async (file, options) => (await import("./mcp.ts")).mcp(file, options));

quillo
  .command("migrate")
  .description("apply a program's migrations, to every tenant too, and serve nothing")
  .argument("[file]", MAIN_FILE_HELP)
  .addOption(dataDirOption())
  .action(async (file, flags) => process.exit(await (await import("./migrate.ts")).migrate(file, flags)));

quillo
  .command("docs")
  .description("describe a program as Markdown, without running it, or run the examples in its documentation")
  .argument("[paths...]", "the main file, or its folder; with --check or --write, .md and .qwe files or folders")
  .addOption(
    new Option("--mcp", "print what an AI client is told of its tools, as JSON").conflicts([
      "openapi",
      "check",
      "write",
    ]),
  )
  .addOption(new Option("--openapi", "print its routes as an OpenAPI 3.1 document").conflicts(["check", "write"]))
  .addOption(
    new Option("--check", "run the examples in Markdown and /// comments, and compare their output blocks").conflicts(
      "write",
    ),
  )
  .option("--write", "run those examples, and rewrite their output blocks")
  .action(async (paths: string[], { mcp, openapi, check, write = false }, command: Command) => {
    if (check || write) process.exit(await (await import("./examples/command.ts")).checkExamples(paths, write));
    if (paths.length > 1) command.error("error: only one program can be described at a time");
    if (mcp) return (await import("./docs/mcp.ts")).docs(paths[0]);
    process.exit((await import("./docs/command.ts")).describeProgram(paths[0], openapi ? "openapi" : "markdown"));
  });

quillo
  .command("test")
  .description("run the tests in a program's *.test.qwe files, on temporary databases and files")
  .argument("[path]", "the main file, a folder, or one file of tests", ".")
  .option("-t, --filter <text>", "run only the tests whose name holds this")
  .option("-v, --verbose", "show the transcripts of passing tests too")
  .option(
    "--postgres <url>",
    "a server on which temporary databases stand in for the program's PostgreSQL (default: SQLite does)",
  )
  .action(async (path, flags) => process.exit(await (await import("./test.ts")).test(path, flags)));

quillo
  .command("new")
  .description("make a small app to start from, with accounts, a component, tools and tests")
  .argument("<name>", "the folder to make")
  .action(async (name) => process.exit((await import("./new.ts")).newProject(name)));

quillo
  .command("repl")
  .description("try expressions one at a time, with a program's functions and database at hand")
  .argument("[file]", "the main file to load, or its folder (default: main.qwe, if it has routes or tools)")
  .option("--no-app", "load no program")
  .addOption(dataDirOption())
  .action(async (file, flags) => process.exit(await (await import("./repl.ts")).repl(file, flags)));

quillo
  .command("lsp")
  .description("serve an editor with the Language Server Protocol, on stdin and stdout")
  .option("--stdio", "accepted, since editors pass it; there is no other transport")
  .option("--clientProcessId <pid>", "the editor's process: the server ends when that does")
  .action(async () => (await import("./lsp/server.ts")).serveLanguage());

quillo.parseAsync();
