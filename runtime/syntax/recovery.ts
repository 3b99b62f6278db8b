import type { Invalid } from "./ast.ts";
import { Abandon, type Layout, type Parser } from "./parser.ts";
import type { Source } from "./source.ts";

/** What a line opens with when it carries on the statement above it. */
const CONTINUATION = /<\/|[)\]}>|?:.`]|&&|else\b|\/\/|\n/y;

/**
 * Runs `parse`. After a syntax error, it skips the rest of the statement and gives an `invalid` node.
 * Only a statement that opens its line can be skipped; otherwise the error goes on to one that does.
 */
export function recovering<T>(p: Parser, layout: Layout | null, parse: (parser: Parser) => T): T | Invalid {
  if (layout === null || p.trying) return parse(p);
  const { token, bracketed, arrowEnds, depth, chain } = p;
  try {
    return parse(p);
  } catch (thrown) {
    if (!(thrown instanceof Abandon)) throw thrown;
    Object.assign(p, { bracketed, arrowEnds, depth, chain, layout });
    p.seek(statementEnd(p, layout, thrown.offset));
    return { kind: "invalid", at: p.span(token) };
  }
}

/**
 * Where a broken statement ends. Brackets cannot be trusted after an error, so it is before the next line that is
 * indented no further.
 */
function statementEnd(p: Parser, layout: Layout, reached: number): number {
  const { source } = p;
  for (let line = Math.max(layout.line + 1, source.lineAt(reached)); line <= source.lineCount; line++) {
    const indent = source.indentOf(line);
    const first = source.lineStart(line) + indent;
    if (first < reached || indent > layout.indent) continue;
    const opening = source.match(CONTINUATION, first);
    const closesBlock =
      opening === "}" && layout.outerIndent >= 0 && (indent < layout.indent || indent <= layout.outerIndent);
    if (opening !== "" && !closesBlock) continue;
    // The comments above the next statement may be its description.
    while (line - 1 > layout.line && source.lineStart(line - 1) > reached && isComment(source, line - 1)) line--;
    return source.lineEnd(line - 1);
  }
  return source.text.length;
}

const isComment = (source: Source, line: number): boolean =>
  source.text.startsWith("//", source.lineStart(line) + source.indentOf(line));
