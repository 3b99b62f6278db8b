// Tells where completion must offer nothing. An editor accepts its first offer on Enter, so an offer in the wrong place
// rewrites text.

/** The word that ends at the cursor. */
export const wordBefore = (text: string, offset: number): string =>
  /[\p{L}\p{N}_]*$/u.exec(text.slice(Math.max(0, offset - 200), offset))?.[0] ?? "";

export const SQL_WORDS: ReadonlySet<string> = new Set(
  `add all alter and as asc between by case check column conflict count create cross default delete desc distinct do drop else
  end except exists false first for from full group having if in index inner insert intersect into is join key last left like
  limit max min not nothing null offset on or order outer over primary references returning right select set sum table text
  then true union unique update using values view when where with`.split(/\s+/),
);

const CODE =
  /\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|(?<![\p{L}\p{N}_)\]])<\p{L}|[`{}]/gu;
const TEMPLATE = /\\.|\$\{|`/g;
const MARKUP = /\{|<\/|\/>|<\p{L}/gu;

/**
 * Whether a statement that does not parse ends in a comment, a string, a template or markup, as it does while one of them
 * is still open.
 */
export function endsInText(statement: string): boolean {
  const open: RegExp[] = [];
  for (let offset = 0; ; ) {
    const mode = open.at(-1) ?? CODE;
    mode.lastIndex = offset;
    const [found] = mode.exec(statement) ?? [];
    if (found === undefined) return mode !== CODE;
    offset = mode.lastIndex;
    if (found === "{" || found === "${") open.push(CODE);
    else if (found === "}" || found === "</" || found === "/>" || (found === "`" && mode === TEMPLATE)) open.pop();
    else if (found === "`") open.push(TEMPLATE);
    else if (found.startsWith("<")) open.push(MARKUP);
    else if (offset === statement.length) return true;
  }
}
