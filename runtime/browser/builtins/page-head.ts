import { type Head, type HeadCall, headTags, mergedHead } from "../../values/head-tags.ts";
import type { Lifetime, Run } from "../run.ts";
import { Effect, runningComputation } from "../signals.ts";
import { page, transport } from "../transport.ts";

export function pageUrl(_ctx: Run | null, path?: string | null): string {
  const { protocol, host, pathname, search } = new URL(transport.address());
  const own = typeof path === "string" ? `${page.base}/${path.replace(/^[/\\]+/, "")}` : pathname + search;
  return new URL(`${protocol}//${host}${own}`).href;
}

/**
 * The `page_head` calls in force. Each lasts until the statement that made it runs again, or its component leaves the
 * page.
 */
const calls = new Map<Lifetime | undefined, HeadCall>();

/** The steps that restore the head to what the server wrote. */
let undo: (() => void)[] = [];

function show(): void {
  for (const step of undo.reverse()) step();
  undo = [];
  const head = mergedHead(calls.values());
  if (head.title !== undefined) {
    const { title } = document;
    undo.push(() => Object.assign(document, { title }));
    document.title = head.title;
  }
  for (const { tag, key, attribute, value } of headTags(head, (path) => pageUrl(null, path))) {
    const written = document.head.querySelector(`${tag}[${key[0]}="${key[1]}"]`);
    const element = document.createElement(tag);
    element.setAttribute(...key);
    element.setAttribute(attribute, value);
    if (written) written.replaceWith(element);
    else document.head.append(element);
    undo.push(() => (written ? element.replaceWith(written) : element.remove()));
  }
}

export function pageHead(ctx: Run, head: Head = {}): null {
  const running = runningComputation();
  const life = running?.lifetime() ?? ctx.statement ?? ctx.component;
  if (!calls.has(life)) life?.add(() => calls.delete(life) && queueMicrotask(show));
  // The deepest call wins. An inner component's effects are newer than an outer one's, and a call from a handler beats
  // them all.
  const depth = running instanceof Effect ? running.order : Number.MAX_SAFE_INTEGER;
  calls.set(life, { head: { ...calls.get(life)?.head, ...head }, depth });
  queueMicrotask(show);
  return null;
}
