// Components and styles leave marks in their HTML, so that any page they end up in can tell what it has to load.

import { VOID_TAGS } from "../../syntax/words.ts";
import type { ValueMap } from "../../values/value.ts";
import { parseWire } from "../../values/wire.ts";

/** Escaping keeps `<` and `"` out of a program's text, so no visitor can write one of these. */
const MARK = /<!--q(?:\["|\+)(\w+)| data-q="(\w+)"/g;

export function partsIn(markup: string): Set<string> {
  const ids = new Set<string>();
  for (const [, commented, scoped] of markup.matchAll(MARK)) ids.add(commented ?? scoped);
  return ids;
}

/** A marker for a component or view that the page does not show yet, but must load. */
export const mention = (id: string): string => `<!--q+${id}-->`;

/** JSON that cannot end the comment, script or other element that it stands in. */
export const inertJson = (json: string): string =>
  json.replace(/[<>]/g, (mark) => (mark === "<" ? "\\u003c" : "\\u003e"));

/**
 * Puts a component's markup between its two comments. `saved` is up to three JSON values with commas between: its
 * states, its props if it is outermost, and the id that `markChildren` gave its children.
 */
export const wrapComponent = (id: string, saved: string, markup: string): string =>
  `<!--q["${id}",${inertJson(saved)}]-->${markup}<!--/q-->`;

/** The components in some markup that are sent their props. `isWhole`: nothing stands before or after it. */
export function outermostIn(markup: string): { id: string; props: ValueMap; isWhole: boolean }[] {
  return [...markup.matchAll(/<!--q(\[[^<>]*\])-->/g)].flatMap(({ 1: saved, index }) => {
    const [id, , props] = parseWire(saved) as [string, unknown, ValueMap?];
    return props ? { id, props, isWhole: index === 0 && markup.endsWith("<!--/q-->") } : [];
  });
}

/** Shorter children cost less to send twice than to look for. */
const LEAST_MARKED_LENGTH = 1024;
const TAG = /<(\/?)([a-z][^\s/>]*)[^>]*>/gi;
/** In these the parser leaves comments and any content where they are written, as it does not in `p` or `table`. */
const PLAIN_CONTAINER = /^(html|body|div|main|section|article|aside|nav|header|footer|details|dialog|figure)$/;

/**
 * Puts comments around the `children` in the markup, so that the browser can read them from the page. Null if they must
 * be sent as a prop instead. The comments carry the children's length as an id, which is unique since nested children
 * are shorter.
 */
export function markChildren(markup: string, children: string): string | null {
  const { length } = children;
  const start = length < LEAST_MARKED_LENGTH || !children.includes("<") ? -1 : markup.indexOf(children);
  if (start < 0) return null;
  const open: string[] = [];
  for (const [, isEnd, tag] of markup.slice(0, start).matchAll(TAG)) {
    if (isEnd) open.pop();
    else if (!VOID_TAGS.has(tag)) open.push(tag);
  }
  if (open.length === 0 || !open.every((tag) => PLAIN_CONTAINER.test(tag))) return null;
  return `${markup.slice(0, start)}<!--q(${length}-->${children}<!--q)${length}-->${markup.slice(start + length)}`;
}

const PLUMBING =
  /<!--(?:q[[+()][^>]*|\/q--)>| data-q="\w+"|<link rel="stylesheet" href="[^"]*\/_quillo\/s\/\w+\.css">|<script data-q-loader[\s\S]*?<\/script>/g;

/** A page as its author wrote it, without what Quillo added for the browser: that changes with every release. */
export const withoutPlumbing = (markup: string): string => markup.replace(PLUMBING, "");
