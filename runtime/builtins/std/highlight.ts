import { escapeHtml } from "../../values/escape.ts";
import { Html } from "../../values/value.ts";
import { refractor } from "./grammars.ts";

const CLASSES = new Map(
  Object.entries({
    "hl-k": "keyword boolean atrule important",
    "hl-s": "string char regex attr-value triple-quoted-string",
    "hl-c": "comment prolog doctype shebang",
    "hl-n": "number hexcode",
    "hl-f": "function function-definition function-variable macro",
    "hl-t": "class-name tag selector builtin",
    "hl-a": "attr-name property key symbol",
  }).flatMap(([name, tokens]) => tokens.split(" ").map((token) => [token, name] as const)),
);

/** A grammar's patterns may take time that grows with the square of a text's length, so a longer one stays plain. */
export const MAX_HIGHLIGHTED = 20_000;
const LONGEST_LINE = 500;

type Node = ReturnType<typeof refractor.highlight>["children"][number];

/** Tokens nest, but the spans do not: each run of text has the class of the innermost token that has one. */
function addRuns(runs: [string | undefined, string][], node: Node, outer?: string): void {
  if (node.type === "text") {
    const last = runs.at(-1);
    if (last && last[0] === outer) last[1] += node.value;
    else runs.push([outer, node.value]);
  } else if (node.type === "element") {
    const [, token] = node.properties.className as string[];
    const inner = token === "punctuation" && outer !== "hl-s" ? undefined : (CLASSES.get(token) ?? outer);
    for (const child of node.children) addRuns(runs, child, inner);
  }
}

export function codeBlock(code: string, language: string, isColoured = code.length <= MAX_HIGHLIGHTED): string {
  const name = language.toLowerCase();
  const runs: [string | undefined, string][] = [];
  const hasLongLine = code.split("\n").some((line) => line.length > LONGEST_LINE);
  if (isColoured && !hasLongLine && refractor.listLanguages().includes(name))
    for (const node of refractor.highlight(code, name).children) addRuns(runs, node);
  else runs.push([undefined, code]);
  const spans = runs.map(([kind, text]) =>
    kind ? `<span class="${kind}">${escapeHtml(text)}</span>` : escapeHtml(text),
  );
  return `<pre class="hl"><code class="language-${escapeHtml(language)}">${spans.join("")}</code></pre>`;
}

export const highlight = (_: unknown, code: string, language?: string | null): Html =>
  new Html(codeBlock(code, language ?? "quillo"));
