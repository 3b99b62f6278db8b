// The one inline script of a page with components. It loads the other scripts, and records clicks and typing to replay
// once they have run.

import type { LoaderSettings } from "../web/components/scripts.ts";

export interface Scripts {
  quilloRuntime: unknown;
  quilloBundle(runtime: unknown, settings: LoaderSettings): Promise<void>;
}

/** A control that was typed in before its component resumed. */
export interface Typed extends HTMLInputElement {
  hasEarlyInput?: boolean;
}

/** This function's source is written into the page by itself, so it must not refer to anything outside it. */
export function loadComponents(settings: LoaderSettings): void {
  const PATIENCE_MS = 15_000;
  const nonce = document.currentScript?.nonce;
  const stop = new AbortController();
  const parsed = new Promise((resolve) => {
    if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
    else resolve(null);
  });
  let early: [event: Event, value: string][] = [];
  let isLoading = false;
  let isReplaying = false;

  const marks = (node: Node, start: string) => node instanceof Comment && node.data.startsWith(start);

  // When a page opens with a component, the parser puts that component's first mark in the head.
  const before = ({ previousSibling, parentNode }: Node) =>
    previousSibling === document.head ? document.head.lastChild : (previousSibling ?? parentNode);

  const isInComponent = (target: Node) => {
    let depth = 0;
    for (let node: Node | null = target; node; node = before(node)) {
      if (marks(node, "/q")) depth--;
      if (marks(node, "q[") && ++depth > 0) return true;
    }
    return false;
  };

  const runScript = (src: string) =>
    new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src, nonce, onload, onerror }));
    });

  const replay = (hasLoaded: boolean) => {
    const events = early;
    const isTyping = (event: Event) => !event.cancelable;
    early = hasLoaded ? [] : events.filter(([event]) => isTyping(event));
    const replayed = new Map<Typed, string>();
    isReplaying = true;
    for (const [event, value] of events) {
      const target = event.target as Typed & HTMLFormElement;
      if (!target.isConnected || (isTyping(event) && !hasLoaded)) continue;
      if (isTyping(event) && target.type !== "file") {
        // After "tea", Enter and "jam" the box holds "teajam". If the handler has emptied it, only "jam" goes back in.
        const before = replayed.get(target);
        const wasAppended = before !== undefined && target.selectionStart != null && value.startsWith(before);
        const text = wasAppended ? target.value + value.slice(before.length) : value;
        if (target.value !== text) target.value = text;
        replayed.set(target, value);
      }
      if (event instanceof SubmitEvent) HTMLFormElement.prototype.requestSubmit.call(target, event.submitter);
      else target.dispatchEvent(new (event.constructor as typeof Event)(event.type, event));
    }
    isReplaying = false;
  };

  const load = () => {
    if (isLoading) return;
    isLoading = true;
    const timer = setTimeout(replay, PATIENCE_MS, false);
    Promise.all([parsed, ...settings.scripts.map(globalThis.quilloTransport?.script ?? runScript)])
      .then(async () => {
        const { quilloBundle, quilloRuntime } = globalThis as unknown as Scripts;
        stop.abort();
        // This awaits only settled promises, so no event can arrive between `stop.abort()` and the replay.
        await quilloBundle(quilloRuntime, settings);
        replay(true);
      })
      .catch((reason) => {
        console.error("quillo: the page's components could not start", reason);
        replay(false);
        isLoading = false;
      })
      .finally(() => clearTimeout(timer));
  };

  const hear = (event: Event) => {
    const target = event.target as Typed;
    const { type, ctrlKey, metaKey, shiftKey } = event as MouseEvent;
    if (isReplaying || !isInComponent(target)) return;
    load();
    if (type === "input" || type === "change") {
      const [last] = early.at(-1) ?? [];
      if (last?.type === type && last.target === target) early.pop();
      target.hasEarlyInput = true;
      early.push([event, target.value]);
    } else if (type === "submit" || (type === "click" && !((ctrlKey || metaKey || shiftKey) && target.closest("a")))) {
      event.preventDefault();
      event.stopImmediatePropagation();
      early.push([event, ""]);
    }
  };

  for (const type of ["pointerover", "touchstart", "focusin", "keydown", "input", "change", "click", "submit"]) {
    addEventListener(type, hear, { capture: true, passive: type === "touchstart", signal: stop.signal });
  }
  // The server rendered without knowing the hash. Nor is it asked when the visitor goes back to an address that
  // `navigate` pushed. Both need the scripts.
  if (settings.readsUrl) addEventListener("popstate", load);
  parsed.then(() => {
    const isNeeded = settings.atIdle || (settings.readsUrl && location.hash);
    if (!isNeeded && ![...document.body.childNodes].some((node) => marks(node, "/q"))) return;
    if ("requestIdleCallback" in globalThis) requestIdleCallback(load, { timeout: 500 });
    else setTimeout(load);
  });
}
