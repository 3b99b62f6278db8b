import type { Context } from "../context/context.ts";
import { escapeHtml } from "../values/escape.ts";
import { type Head, headTags, mergedHead } from "../values/head-tags.ts";
import { pageUrl } from "./page-address.ts";
import { requestOf } from "./request/request.ts";

/** Larger than any call depth, so that a tag's children count as deeper than anything that the tag's view calls. */
const DEPTH_OF_A_TAG = 100_000;

export function pageHead(ctx: Context, head: Head = {}): null {
  const web = ctx.program.web.settings;
  const request = requestOf(ctx);
  web.addHead = addHead;
  if (request) {
    request.headCalls ??= [];
    request.headCalls.push({ head, depth: ctx.tagsAround * DEPTH_OF_A_TAG + ctx.depth });
  } else if (ctx.program.phase === "loading") web.defaultHead = { ...web.defaultHead, ...head };
  return null;
}

/** Where the head's content starts and ends. With no `<head>`, the browser makes one of what comes first. */
export function headRange(markup: string): [start: number, end: number] {
  const opening =
    /<head(?:\s[^>]*)?>/i.exec(markup) ?? /<html(?:\s[^>]*)?>/i.exec(markup) ?? /^\s*<!doctype[^>]*>/i.exec(markup);
  const start = opening ? opening.index + opening[0].length : 0;
  return [start, Math.max(start, markup.indexOf("</head>", start))];
}

/** A default gives way to a tag that the page has written itself. */
const WRITTEN: Record<keyof Head, RegExp> = {
  title: /<title\b/i,
  description: /name="description"/,
  image: /"og:image"/,
  canonical: /rel="canonical"/,
};

/** Takes the place of any tag of the same kind that the page's own markup has in its head. */
function addHead(ctx: Context, markup: string): string {
  const calls = requestOf(ctx)?.headCalls;
  // A piece of markup that is no whole page, such as a feed or a row for a script to insert, gets no defaults.
  if (!calls && !/^\s*<!doctype/i.test(markup)) return markup;
  const [start, end] = headRange(markup);
  let own = markup.slice(start, end);
  const defaults = Object.entries(ctx.program.web.settings.defaultHead).filter(
    ([key]) => !WRITTEN[key as keyof Head].test(own),
  );
  const head: Head = { ...Object.fromEntries(defaults), ...mergedHead(calls ?? []) };
  let added = "";
  if (head.title !== undefined) {
    own = own.replace(/<title(?:\s[^>]*)?>[^<]*<\/title>/i, "");
    added += `<title>${escapeHtml(head.title)}</title>`;
  }
  for (const { tag, key, attribute, value } of headTags(head, (path) => pageUrl(ctx, path))) {
    const naming = `${key[0]}="${key[1]}"`;
    own = own.replace(new RegExp(`<${tag} [^>]*>`, "gi"), (written) => (written.includes(naming) ? "" : written));
    added += `<${tag} ${naming} ${attribute}="${escapeHtml(value)}">`;
  }
  return markup.slice(0, start) + own + added + markup.slice(end);
}
