import { checkProgram, checkWhatRunningNeeds } from "./analysis/check/check.ts";
import { Typer } from "./analysis/check/typer.ts";
import { KnownDatabase, type SchemaHost } from "./analysis/database/known-database.ts";
import { ProgramAnalysis } from "./analysis/program/analysis.ts";
import { type Entries, type LoadedFiles, loadFiles } from "./analysis/resolve/files.ts";
import type { Names } from "./analysis/resolve/names.ts";
import { resolveNames } from "./analysis/resolve/resolve.ts";
import { codeOf } from "./builtins/code-of.ts";
import type { Builtin } from "./builtins/declare.ts";
import { BUILTINS } from "./builtins/index.ts";
import type { Context } from "./context/context.ts";
import { type Definitions, isMcpEndpoint } from "./context/definitions.ts";
import type { Host } from "./context/host.ts";
import { DEFAULT_SETTINGS, Program, type Settings } from "./context/program.ts";
import { Exit } from "./context/signals.ts";
import type { TableShape } from "./context/sql-inspection.ts";
import { failOnUnseenError } from "./context/unseen-errors.ts";
import { type Steps, settle, wait } from "./context/waiting.ts";
import { DbServices } from "./db/services.ts";
import { HELPERS } from "./emit/helpers.ts";
import { EMITTED_PARAMETERS, type Emitted, emitProgram } from "./emit/program.ts";
import type { EmitOptions } from "./emit/unit.ts";
import type { SourceFile } from "./syntax/ast.ts";
import { tooDeepForHost } from "./syntax/catalogue.ts";
import { type Diagnostic, isError, isStackOverflow } from "./syntax/diagnostic.ts";
import type { Eventually } from "./values/value.ts";
import { App } from "./web/app.ts";
import { pageRefresh } from "./web/page-refresh.ts";
import { WebServices } from "./web/services.ts";

// The pipeline: source -> syntax -> analysis -> emit -> link -> a running program.

export interface CompileOptions extends Entries, Pick<EmitOptions, "guardsLoops"> {
  /** False skips the checker. Syntax errors are reported all the same. */
  readonly check?: boolean;
  readonly builtins?: ReadonlyMap<string, Builtin>;
  /** As in the settings that the program will run with. */
  readonly base?: string;
}

export interface Analysed {
  readonly names: Names;
  readonly analysis: ProgramAnalysis;
  readonly diagnostics: readonly Diagnostic[];
  /** Empty if the check was skipped, or could not learn the schema. */
  readonly tables: readonly TableShape[];
  /** Each loaded file by its path, for showing a diagnostic's line. */
  readonly sources: ReadonlyMap<string, SourceFile>;
}

export interface Compiled extends Analysed {
  /** Null when an error stops the program from running. */
  readonly code: Emitted | null;
}

/** With only `readSource`, the checker knows nothing of the database. */
type SourceHost = Pick<Host, "readSource"> & Partial<SchemaHost & Pick<Host, "inspectModule">>;

export function analyse(host: SourceHost, options: CompileOptions): Analysed {
  const loaded = loadFiles(options, (path) => host.readSource(path));
  try {
    return analyseFiles(host, loaded, options);
  } catch (thrown) {
    // Deep nesting can overflow a browser's small stack. Report that as the one error of an empty program.
    if (!isStackOverflow(thrown)) throw thrown;
    for (const file of loaded.files) file.body = [];
    return analyseFiles(host, { ...loaded, diagnostics: [tooDeepForHost(loaded.main.at)] }, options);
  }
}

function analyseFiles(host: SourceHost, loaded: LoadedFiles, options: CompileOptions): Analysed {
  const names = resolveNames(loaded, options.builtins ?? BUILTINS);
  const analysis = new ProgramAnalysis(names);
  const database = options.check === false ? null : new KnownDatabase(analysis, host);
  const diagnostics = database
    ? checkProgram(new Typer(analysis, database), host.inspectModule)
    : checkWhatRunningNeeds(analysis);
  const sources = new Map(loaded.files.map((file) => [file.path, file]));
  return { names, analysis, diagnostics, tables: database?.tables ?? [], sources };
}

export function compile(host: SourceHost & Pick<Host, "maxCallDepth">, options: CompileOptions): Compiled {
  const analysed = analyse(host, options);
  if (analysed.diagnostics.some(isError)) return { ...analysed, code: null };
  const code = emitProgram(analysed.analysis, {
    maxCallDepth: host.maxCallDepth,
    base: options.base ?? "",
    guardsLoops: options.guardsLoops,
    tables: analysed.tables,
  });
  return { ...analysed, code };
}

export class CompileError {
  constructor(readonly compiled: Compiled) {}
}

type TopLevel = ((ctx: Context) => Eventually<unknown>) | null;

interface Instance {
  readonly definitions: Definitions;
  readonly prelude: TopLevel;
  readonly main: TopLevel;
  readonly extra: TopLevel;
}

export interface Linked {
  readonly program: Program;
  /** The prelude, then the main file. */
  runTopLevel(ctx?: Context): Eventually<unknown>;
  runExtra(ctx: Context): Eventually<unknown>;
}

function* runFiles(ctx: Context, files: readonly TopLevel[]): Steps<void> {
  try {
    for (const file of files) yield* wait(file?.(ctx));
  } catch (thrown) {
    if (thrown instanceof Exit && thrown.status === 0) failOnUnseenError(ctx);
    throw thrown;
  }
  failOnUnseenError(ctx);
}

/** A fresh copy of the program, whose top level has not run. `cells` holds an interactive one's variables. */
export async function link(
  host: Host,
  compiled: Compiled,
  settings: Partial<Settings> = {},
  cells = {},
): Promise<Linked> {
  const { code } = compiled;
  if (code === null) throw new CompileError(compiled);
  const instantiate = host.compileFunction(EMITTED_PARAMETERS, code.script) as (...args: unknown[]) => Instance;
  const { definitions, prelude, main, extra } = instantiate(
    code.browser ? { ...HELPERS, ...(await import("./web/components/render.ts")) } : HELPERS,
    await Promise.all(code.builtins.map(codeOf)),
    code.sites,
    cells,
  );
  const program = new Program(host, { ...DEFAULT_SETTINGS, ...settings }, definitions);
  program.db = new DbServices(program);
  program.web = new WebServices(program);
  if (definitions.endpoints.some(isMcpEndpoint)) (await import("./mcp/services.ts")).attachMcp(program);
  for (const builtin of code.builtins) await builtin.attach?.(program);
  if (code.announces) program.state((await import("./web/components/topics.ts")).Topics).open();
  if (code.browser || definitions.endpoints.some(({ kind }) => kind === "serverFn")) {
    const { componentMounts } = await import("./web/components/mount.ts");
    program.web.mounts.push(...(await componentMounts(program, code.browser)));
  }
  return {
    program,
    runTopLevel: (ctx = program.newContext()) => settle(runFiles(ctx, [prelude, main])),
    runExtra: (ctx) => extra?.(ctx),
  };
}

export interface LoadOptions extends CompileOptions {
  readonly settings?: Partial<Settings>;
}

/** Compiles and links a program, and runs its top level. Throws a CompileError, a Failure or an Exit. */
export async function load(host: Host, { settings, ...options }: LoadOptions): Promise<Program> {
  const { program, runTopLevel } = await link(host, compile(host, { base: settings?.base, ...options }), settings);
  try {
    await runTopLevel();
  } catch (thrown) {
    await program.stop();
    throw thrown;
  }
  return program;
}

/** What answers the program's requests: its routes, and what Quillo serves beside them. */
export function appFor(program: Program): App {
  return new App(program, [...program.web.mounts, ...(program.settings.watch ? [pageRefresh(program)] : [])]);
}
