// Each draft has a storage key of its own, so two tabs never write over each other's work and none is ever evicted.

import type { Example } from "#sandbox";
import { recall, remember, storedKeys } from "../storage.ts";
import { fromStored, toStored } from "./share.ts";

const DRAFT_PREFIX = "quillo-playground-draft:";
/** In session storage, which belongs to one tab and outlives its reloads. */
const OPEN_IN_TAB = "quillo-playground-open";
const V1_CURRENT = "quillo-playground-v1";
const V1_EARLIER = "quillo-playground-earlier-v1";

export interface Draft {
  readonly key: string;
  /** Empty until the reader names it. */
  readonly name: string;
  /** In milliseconds since 1970. */
  readonly savedAt: number;
  readonly example: Example;
}

const isSame = (a: Example, b: Example) => JSON.stringify(toStored(a)) === JSON.stringify(toStored(b));
const newKey = () => DRAFT_PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");

function read(key: string): Draft | null {
  const { name, savedAt, program } = Object(recall("localStorage", key));
  const example = fromStored(program);
  return example && { key, name: String(name ?? ""), savedAt: Number(savedAt) || 0, example };
}

const write = ({ key, name, savedAt, example }: Draft) =>
  remember("localStorage", key, { name, savedAt, program: toStored(example) });

/** Newest first. */
export const allDrafts = (): Draft[] =>
  storedKeys("localStorage")
    .flatMap((key) => (key.startsWith(DRAFT_PREFIX) && read(key)) || [])
    .sort((a, b) => b.savedAt - a.savedAt);

/** Version 1 kept one draft and a list of earlier ones. Its keys are removed only once all are stored afresh. */
export function migrateDrafts() {
  const examples = [recall("localStorage", V1_CURRENT), recall("localStorage", V1_EARLIER)]
    .flat()
    .flatMap((stored) => fromStored(stored) ?? []);
  const now = Date.now();
  const areAllStored = examples.every(
    (example, age) =>
      allDrafts().some((draft) => isSame(draft.example, example)) ||
      write({ key: newKey(), name: "", savedAt: now - age, example }),
  );
  if (areAllStored) for (const key of [V1_CURRENT, V1_EARLIER]) remember("localStorage", key, null);
}

/** What this tab had open before a reload or, in a new tab, the newest draft. */
export function draftToResume(): Draft | null {
  const key = recall("sessionStorage", OPEN_IN_TAB);
  return (typeof key === "string" && read(key)) || (allDrafts()[0] ?? null);
}

/** The draft that this tab edits. A starter or a link becomes one at its first change. */
export class OpenDraft {
  current: Draft | null = null;
  /** A tab hears of another's write only after a moment, so it writes only to keys that it made itself. */
  private readonly ownKeys = new Set<string>();

  switchTo(draft: Draft | null) {
    this.current = draft;
    remember("sessionStorage", OPEN_IN_TAB, draft?.key ?? null);
  }

  /** Gives whether the browser stored it. If another tab has changed the draft meanwhile, both versions are kept. */
  save(example: Example, name?: string): boolean {
    const { current } = this;
    const stored = current && read(current.key);
    const replaced = stored && isSame(stored.example, current.example) ? stored.key : null;
    const key = replaced !== null && this.ownKeys.has(replaced) ? replaced : newKey();
    const draft = { key, name: name ?? (stored ?? current)?.name ?? "", savedAt: Date.now(), example };
    if (!write(draft)) return false;
    this.ownKeys.add(key);
    if (replaced !== null && replaced !== key) remember("localStorage", replaced, null);
    this.switchTo(draft);
    return true;
  }

  delete() {
    if (this.current) remember("localStorage", this.current.key, null);
    this.switchTo(null);
  }
}
