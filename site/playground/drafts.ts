import type { Example } from "#sandbox";
import { recall, remember } from "../storage.ts";
import { fromStored, toStored } from "./share.ts";

const CURRENT = "quillo-playground-v1";
const EARLIER = "quillo-playground-earlier-v1";
const MOST_EARLIER = 10;

export const currentDraft = (): Example | null => fromStored(recall("localStorage", CURRENT));

export const saveDraft = (example: Example): boolean => remember("localStorage", CURRENT, toStored(example));

/** Newest first. */
export function earlierDrafts(): Example[] {
  const stored = recall("localStorage", EARLIER);
  return Array.isArray(stored) ? stored.flatMap((each) => fromStored(each) ?? []) : [];
}

export const isSame = (a: Example, b: Example): boolean => JSON.stringify(toStored(a)) === JSON.stringify(toStored(b));

/** Keeps the reader's work when a link or a starter is about to take its place. */
export function setAside(draft: Example) {
  const drafts = [draft, ...earlierDrafts().filter((other) => !isSame(other, draft))];
  remember("localStorage", EARLIER, drafts.slice(0, MOST_EARLIER).map(toStored));
}
