import { urlText } from "../values/attributes.ts";
import type { LoaderSettings } from "../web/components/scripts.ts";

/** The part of a WebSocket that live data uses. */
export interface LiveSocket {
  onopen: ((event: Event) => void) | null;
  onmessage: ((event: MessageEvent) => void) | null;
  onclose: ((event: CloseEvent) => void) | null;
  send(message: string): void;
  close(): void;
}

/** How a page reaches the network and its history. The frame in an AI client has neither, and supplies its own. */
export interface Transport {
  /** Runs one of Quillo's scripts. */
  script(path: string): Promise<unknown>;
  address(): string;
  /** With `replace`, the address takes the current one's place in the history. */
  push(url: string, replace?: boolean): void;
  go(url: string, replace?: boolean): void;
  /** These two take one of Quillo's own paths, without the base. */
  post(path: string, headers: Record<string, string>, body: string): Promise<Response>;
  openSocket(path: string): LiveSocket;
}

declare global {
  var quilloTransport: Partial<Transport> | undefined;
}

export const transport: Omit<Transport, "script"> = /* @__PURE__ */ Object.assign(
  {
    address: () => location.href,
    push: (url: string, replace?: boolean) => history[replace ? "replaceState" : "pushState"](null, "", url),
    go: (url: string, replace?: boolean) => location[replace ? "replace" : "assign"](url),
    post: (path: string, headers: Record<string, string>, body: string) =>
      fetch(withBase(path), { method: "POST", headers, body }),
    openSocket: (path: string): LiveSocket =>
      new WebSocket(new URL(withBase(path), transport.address()).href.replace(/^http/, "ws")),
  },
  globalThis.quilloTransport,
);

/** What the server tells the page. */
export const page = { base: "" } as LoaderSettings;

/** A root-relative URL as the browser must ask for it. */
export const withBase = (url: string): string => urlText(url, null, page.base) as string;

let loadedAddress: string | undefined;

/**
 * The path and query that the server rendered this page for. The first call records them, so make one before changing
 * the address.
 */
export function pageAddress(): string {
  const { pathname, search } = new URL(transport.address());
  loadedAddress ??= (pathname.slice(page.base.length) || "/") + search;
  return loadedAddress;
}
