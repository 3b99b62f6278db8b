// Edits to a page's examples last as long as the tab: a reload keeps them, and a later visit shows the page as written.

import { recall, remember } from "../storage.ts";

/** By the part's place on the page. `original` keeps a draft off a part that has since been rewritten. */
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
