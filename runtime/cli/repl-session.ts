import { boundNames } from "../analysis/program/patterns.ts";
import type { Host } from "../context/host.ts";
import type { Program } from "../context/program.ts";
import { compile, link } from "../program.ts";
import type { Stmt } from "../syntax/ast.ts";
import { parse } from "../syntax/parse.ts";
import type { Value } from "../values/value.ts";

const EARLIER = "earlier";
const ENTRY = "repl";

/** Whether more lines could still make the text right. */
export function isUnfinished(text: string): boolean {
  const { file, diagnostics } = parse(ENTRY, text);
  const [first] = diagnostics;
  if (!first) return false;
  const isOpenString = /["']/.test(file.source[first.at.start]);
  return (first.code === "syntax_unclosed" && !isOpenString) || first.at.start >= file.source.trimEnd().length;
}

/** What a statement declares, by a key that a later declaration replaces, and the source that declares it again. */
function declarationsOf(statement: Stmt, source: string): [key: string, text: string][] {
  const text = source.slice(statement.at.start, statement.at.end);
  if (statement.kind === "let") return boundNames(statement.pattern).map(({ name }) => [name, `let ${name} = null`]);
  if (statement.kind === "use") return [[text, text]];
  const name = statement.kind === "function" || statement.kind === "typedef" ? statement.name : null;
  return name === null ? [] : [[name, text]];
}

/**
 * Each entry is compiled with the declarations before it, which are not run again: their variables live in `cells`,
 * and the first entry's program keeps the databases and all other state.
 */
export class ReplSession {
  private declarations = new Map<string, string>();
  private readonly cells = {};
  private program: Program | null = null;

  constructor(private readonly host: Host) {}

  /** Throws what `load` does. */
  async evaluate(text: string): Promise<Value> {
    const { file } = parse(ENTRY, text);
    const added = file.body.flatMap((statement) => declarationsOf(statement, file.source));
    const isReplaced = (key: string, old: string) =>
      added.some(([other, now]) => other === key && !(now === old && old.startsWith("let ")));
    const earlier = [...this.declarations].filter(([key, old]) => !isReplaced(key, old));
    const history = earlier.map(([, declaration]) => declaration).join("\n");
    const readSource = (path: string) => (path === EARLIER ? history : this.host.readSource(path));
    const options = { main: EARLIER, extra: { path: ENTRY, text }, interactive: true, check: false };
    const linked = await link(this.host, compile({ ...this.host, readSource }, options), {}, this.cells);
    this.declarations = new Map([...earlier, ...added]);
    this.program ??= linked.program;
    return (await linked.runExtra(this.program.newContext())) as Value;
  }

  async end(): Promise<void> {
    await this.program?.stop();
  }
}
