import type { SourceFile, Stmt } from "./ast.ts";
import { tooDeepForHost } from "./catalogue.ts";
import { type Diagnostic, isStackOverflow } from "./diagnostic.ts";
import { Parser } from "./parser.ts";
import { normalise, Source } from "./source.ts";
import { parseFileBody } from "./statements.ts";

export interface Parsed {
  file: SourceFile;
  /** Syntax errors. If there are any, the tree has gaps and must not be run. */
  diagnostics: Diagnostic[];
}

/** Any text at all gives a tree. */
export function parse(path: string, text: string): Parsed {
  const source = new Source(path, normalise(text));
  const parser = new Parser(source);
  const at = source.span(0, source.text.length);
  let body: Stmt[];
  try {
    body = parseFileBody(parser);
  } catch (thrown) {
    // A browser's sandbox has less stack than the nesting limit needs.
    if (!isStackOverflow(thrown)) throw thrown;
    parser.report(tooDeepForHost(parser.spanOf(parser.token)));
    body = [{ kind: "invalid", at }];
  }
  return {
    file: { kind: "file", at, path, source: source.text, doc: fileDoc(source), body },
    diagnostics: parser.diagnostics,
  };
}

function fileDoc(source: Source): string | null {
  const lines: string[] = [];
  for (let line = 1; line <= source.lineCount; line++) {
    const text = source.text.slice(source.lineStart(line), source.lineEnd(line)).trim();
    if (text.startsWith("//!")) lines.push(text.replace(/^\/\/! ?/, ""));
    else if (text !== "" && !text.startsWith("//")) break;
  }
  return lines.length > 0 ? lines.join("\n") : null;
}
