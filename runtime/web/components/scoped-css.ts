// Rewrites a style's selectors so that they match only the elements that carry its `data-q`.

/** A comment, a string, an unquoted URL, an escape, or any one character. */
const TOKEN =
  /\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[\s\S])*'|url\([^"')]*\)|\\[\da-f]{1,6}\s?|\\[\s\S]|[\s\S]/gi;

/** At-rules that hold style rules. Those of `@keyframes`, `@font-face` and the like are not selectors. */
const GROUPING = /^@(media|supports|container|layer|scope|starting-style)\b/i;
const PSEUDO_ELEMENT = /^:(:|(before|after|first-line|first-letter)\b)/i;

export interface Sheet {
  /** They count only at the top of a sheet. */
  readonly imports: string[];
  readonly rules: string;
}

/** With no `scope`, only `:global(...)` is unwrapped. Braces come out balanced, so one style cannot swallow the next. */
export function scopeCss(css: string, scope: string | null): Sheet {
  const imports: string[] = [];
  /** For each open block, whether selectors in it are rewritten. */
  const open: boolean[] = [];
  let rules = "";
  let pending: string[] = [];
  const take = () => {
    const text = pending.join("").trim();
    pending = [];
    return text;
  };
  for (const token of css.match(TOKEN) ?? []) {
    if (token.startsWith("/*")) continue;
    if (token === "{") {
      const tokens = pending;
      const prelude = take();
      const holdsSelectors = open.at(-1) ?? true;
      const isAtRule = prelude.startsWith("@");
      rules += `${holdsSelectors && !isAtRule ? scopeSelectors(tokens, scope) : prelude}{`;
      open.push(holdsSelectors && (!isAtRule || GROUPING.test(prelude)));
    } else if (token === ";") {
      const text = take();
      if (open.length === 0 && /^@import\b/i.test(text)) imports.push(`${text};`);
      else if (open.length > 0 || text.startsWith("@")) rules += `${text};`;
    } else if (token !== "}") pending.push(token);
    else if (open.pop() === undefined) take();
    else rules += `${take()}}`;
  }
  return { imports, rules: rules + (open.length > 0 ? take() + "}".repeat(open.length) : "") };
}

/** Cuts before each token outside brackets that `isCut` holds for. */
function cutBefore(tokens: readonly string[], isCut: (token: string, index: number) => boolean): string[][] {
  const runs: string[][] = [[]];
  let depth = 0;
  tokens.forEach((token, index) => {
    if (depth === 0 && isCut(token, index)) runs.push([]);
    if (token === "(" || token === "[") depth++;
    if (token === ")" || token === "]") depth--;
    runs[runs.length - 1].push(token);
  });
  return runs;
}

const isCombinator = (token: string | undefined) => token !== undefined && /^[\s>+~]$/.test(token);

const scopeSelectors = (tokens: readonly string[], scope: string | null) =>
  cutBefore(tokens, (token) => token === ",")
    .map((selector, index) => scopeSelector(selector.slice(index === 0 ? 0 : 1), scope))
    .join(",");

function scopeSelector(tokens: readonly string[], scope: string | null): string {
  const runs = cutBefore(tokens, (token, index) => isCombinator(token) !== isCombinator(tokens[index - 1]));
  let marked = false;
  const nextMark = () => {
    // However long the selector, scoping adds the weight of one class, so that rules keep their order of precedence.
    const mark = marked ? `:where([data-q="${scope}"])` : `[data-q="${scope}"]`;
    marked = true;
    return scope === null ? "" : mark;
  };
  return runs
    .map((run) => (run.length === 0 || isCombinator(run[0]) ? run.join("") : scopeCompound(run, nextMark)))
    .join("")
    .trim();
}

function scopeCompound(tokens: readonly string[], nextMark: () => string): string {
  const startsPart = (token: string, index: number) => /^[:.#[]$/.test(token) && tokens[index - 1] !== ":";
  const parts = cutBefore(tokens, startsPart)
    .map((part) => part.join(""))
    .filter((part) => part !== "");
  const isExempt = parts[0].startsWith(":global(") || tokens.includes("&");
  const plain = parts.map((part) => part.replace(/^:global\((.*)\)$/s, "$1"));
  const pseudo = plain.findIndex((part) => PSEUDO_ELEMENT.test(part));
  if (!isExempt) plain.splice(pseudo < 0 ? plain.length : pseudo, 0, nextMark());
  return plain.join("");
}
