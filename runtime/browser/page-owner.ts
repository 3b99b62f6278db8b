import { transport, withBase } from "./transport.ts";

/** Whom the server made this page for; empty for a page that is the same for everyone. See web/components/page-owner.ts. */
let owner: string | undefined;

export function pageOwner(): string {
  owner ??= document.querySelector<HTMLElement>("[data-q-loader]")?.dataset.qLoader ?? "";
  return owner;
}

export function setPageOwner(next: string): void {
  owner = next;
}

/** Loads the page again by GET. `location.reload()` would send again the form that led here, now as another user. */
export const reloadPage = (): void => transport.go(transport.address().split("#")[0]);

export const movePage = (location: string): void => transport.go(withBase(location));
