// Edits to a page's examples last as long as the tab: a reload keeps them, and a later visit shows the page as written.

import { recall, remember } from "../storage.ts";

/**
 * Keyed by the block's position on the page. `original` stops a draft from being applied to a block that has since been
 * rewritten.
 */
type Drafts = Record<string, { readonly original: string; readonly text: string }>;

const key = `quillo-examples-v1:${location.pathname}`;

export const readDrafts = (): Drafts => (recall("sessionStorage", key) ?? {}) as Drafts;

export const hasDrafts = (): boolean => Object.keys(readDrafts()).length > 0;

export function saveDraft(place: string, original: string, text: string) {
  const drafts = readDrafts();
  if (text === original) delete drafts[place];
  else drafts[place] = { original, text };
  remember("sessionStorage", key, drafts);
}
