// Components and styles leave marks in their HTML, so that any page they end up in can tell what it has to load.

/** Escaping keeps `<` and `"` out of a program's text, so no visitor can write one of these. */
const MARK = /<!--q(?:\["|\+)(\w+)| data-q="(\w+)"/g;

export function partsIn(markup: string): Set<string> {
  const ids = new Set<string>();
  for (const [, commented, scoped] of markup.matchAll(MARK)) ids.add(commented ?? scoped);
  return ids;
}

/** Tells the page of a part that it does not show yet. */
export const mention = (id: string): string => `<!--q+${id}-->`;

/** JSON that cannot end the comment, script or other element that it stands in. */
export const inertJson = (json: string): string =>
  json.replace(/[<>]/g, (mark) => (mark === "<" ? "\\u003c" : "\\u003e"));

/** `saved` is the states, and for an outermost component its props too. */
export const wrapComponent = (id: string, saved: string, markup: string): string =>
  `<!--q["${id}",${inertJson(saved)}]-->${markup}<!--/q-->`;

const PLUMBING =
  /<!--(?:q[[+][^>]*|\/q--)>| data-q="\w+"|<link rel="stylesheet" href="[^"]*\/_quillo\/s\/\w+\.css">|<script data-q-loader[\s\S]*?<\/script>/g;

/** A page as its author wrote it, without what Quillo added for the browser: that changes with every release. */
export const withoutPlumbing = (markup: string): string => markup.replace(PLUMBING, "");
