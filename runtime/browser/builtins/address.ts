import { checkAddress } from "../../builtins/component-checks.ts";
import { mapFrom } from "../../values/map.ts";
import type { Value } from "../../values/value.ts";
import { outermost } from "../dom/component.ts";
import { nodesOf } from "../dom/markup.ts";
import type { Run } from "../run.ts";
import { afterUpdate, Cell } from "../signals.ts";
import { page, pageAddress, transport, withBase } from "../transport.ts";

/**
 * The page's address as a state, made when a component first calls `url()`. From then on, links and `navigate` change
 * it without a page load.
 */
let address: Cell | undefined;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function currentAddress() {
  const { pathname, searchParams, hash } = new URL(transport.address());
  return { path: pathname.slice(page.base.length) || "/", query: mapFrom(searchParams), hash: decoded(hash.slice(1)) };
}

const refresh = () => address?.set(currentAddress());

export function url(): Value {
  if (!address) {
    // Start with no hash, as the server rendered it, so that the markup matches on resuming. The real hash follows.
    address = new Cell<Value>({ ...currentAddress(), hash: "" });
    if (currentAddress().hash) afterUpdate(refresh);
    addEventListener("popstate", refresh);
    document.addEventListener("click", followLink);
  }
  return address.get();
}

function isShownHere(target: URL): boolean {
  const here = new URL(transport.address());
  const path = `${target.pathname}/`;
  const isSameSite = target.protocol === here.protocol && target.host === here.host;
  return isSameSite && path.startsWith(`${page.base}/`) && !path.startsWith(`${page.base}/_quillo/`);
}

function show(target: URL, replace = false, scroll = true): void {
  pageAddress();
  if (target.href !== transport.address()) transport.push(target.href, replace);
  refresh();
  if (!scroll) return;
  afterUpdate(() => {
    const anchor = document.getElementById(decoded(target.hash.slice(1)));
    if (anchor) anchor.scrollIntoView();
    else scrollTo(0, 0);
  });
}

function followLink(event: MouseEvent): void {
  const link = event.composedPath().find((node) => node instanceof Element && node.matches("a[href]")) as Element;
  const isModified = event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || event.defaultPrevented || isModified || link.matches("[target],[download],[data-reload]")) return;
  // The link's own click handler may have removed it from the page already.
  const isInComponent = !link.isConnected || [...outermost].flatMap(nodesOf).some((node) => node.contains(link));
  const target = new URL(link.getAttribute("href") as string, transport.address());
  if (!isInComponent || !isShownHere(target)) return;
  event.preventDefault();
  show(target);
}

export function navigate(_ctx: Run, to: string, { replace = false, scroll = true } = {}): null {
  checkAddress(to);
  const target = new URL(withBase(to), transport.address());
  if (address && isShownHere(target)) show(target, replace, scroll);
  else transport.go(target.href, replace);
  return null;
}
