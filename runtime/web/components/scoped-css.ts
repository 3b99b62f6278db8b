// Rewrites a style's selectors so that they match only the elements that carry its `data-q`.

import {
  type ComponentValue,
  isFunctionNode,
  isSimpleBlockNode,
  parseListOfComponentValues,
} from "@csstools/css-parser-algorithms";
import { isTokenComment, tokenize } from "@csstools/css-tokenizer";

/** At-rules that hold style rules. Those of `@keyframes`, `@font-face` and the like are not selectors. */
const GROUPING = /^@(media|supports|container|layer|scope|starting-style)\b/i;
const PSEUDO_ELEMENT = /^:(:|(before|after|first-line|first-letter)\b)/i;

export interface Sheet {
  /** They count only at the top of a sheet. */
  readonly imports: string[];
  readonly rules: string;
}

/** A bracket that is never closed is closed here, so that one style cannot swallow the next. */
function textOf(node: ComponentValue): string {
  if (isFunctionNode(node)) return `${node.name[1]}${textsOf(node.value)})`;
  if (!isSimpleBlockNode(node)) return node.toString();
  const opening = node.startToken[1];
  return opening + textsOf(node.value) + ")]}"["([{".indexOf(opening)];
}

const textsOf = (nodes: readonly ComponentValue[]) => nodes.map(textOf).join("");

/** With no `scope`, only `:global(...)` is unwrapped. */
export function scopeCss(css: string, scope: string | null): Sheet {
  const imports: string[] = [];

  function rewrite(nodes: readonly ComponentValue[], holdsSelectors: boolean, isTop: boolean): string {
    let rules = "";
    let pending: ComponentValue[] = [];
    const pendingText = () => textsOf(pending).trim();
    for (const node of nodes) {
      if (isSimpleBlockNode(node) && node.startToken[1] === "{") {
        const isAtRule = pendingText().startsWith("@");
        const prelude = holdsSelectors && !isAtRule ? scopeSelectors(pending, scope) : pendingText();
        rules += `${prelude}{${rewrite(node.value, holdsSelectors && (!isAtRule || GROUPING.test(prelude)), false)}}`;
      } else if (textOf(node) === ";") {
        const text = pendingText();
        if (isTop && /^@import\b/i.test(text)) imports.push(`${text};`);
        else if (!isTop || text.startsWith("@")) rules += `${text};`;
      } else if (textOf(node) !== "}") {
        pending.push(node);
        continue;
      }
      pending = [];
    }
    return isTop ? rules : rules + pendingText();
  }

  // The line break ends a string that was left open.
  const tokens = tokenize({ css: `${css}\n` }).filter((token) => !isTokenComment(token));
  return { rules: rewrite(parseListOfComponentValues(tokens), true, true), imports };
}

/** Cuts before each text that `isCut` holds for. */
function cutBefore(texts: readonly string[], isCut: (text: string, previous: string) => boolean): string[][] {
  const runs: string[][] = [[]];
  texts.forEach((text, index) => {
    if (index > 0 && isCut(text, texts[index - 1])) runs.push([]);
    runs[runs.length - 1].push(text);
  });
  return runs;
}

const isCombinator = (text: string) => /^[\s>+~]/.test(text);

const scopeSelectors = (nodes: readonly ComponentValue[], scope: string | null) =>
  cutBefore(nodes.map(textOf), (text) => text === ",")
    .map((selector, index) => scopeSelector(selector.slice(index === 0 ? 0 : 1), scope))
    .join(",");

function scopeSelector(texts: readonly string[], scope: string | null): string {
  let marked = false;
  const nextMark = () => {
    // However long the selector, scoping adds the weight of one class, so that rules keep their order of precedence.
    const mark = marked ? `:where([data-q="${scope}"])` : `[data-q="${scope}"]`;
    marked = true;
    return scope === null ? "" : mark;
  };
  return cutBefore(texts, (text, previous) => isCombinator(text) !== isCombinator(previous))
    .map((run) => (run.length === 0 || isCombinator(run[0]) ? run.join("") : scopeCompound(run, nextMark)))
    .join("")
    .trim();
}

/** A compound is a selector with no combinator, such as `a.on:hover`. */
function scopeCompound(texts: readonly string[], nextMark: () => string): string {
  const parts = cutBefore(texts, (text, previous) => /^[:.#[]/.test(text) && previous !== ":").map((part) =>
    part.join(""),
  );
  const isExempt = parts[0].startsWith(":global(") || texts.some((text) => /^&|^[\w-]+\([^"']*&/.test(text));
  const plain = parts.map((part) => part.replace(/^:global\((.*)\)$/s, "$1"));
  const pseudo = plain.findIndex((part) => PSEUDO_ELEMENT.test(part));
  if (!isExempt) plain.splice(pseudo < 0 ? plain.length : pseudo, 0, nextMark());
  return plain.join("");
}
