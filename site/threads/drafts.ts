// Keeps what is typed in a post's form until the server shows it as a post. Sending is not enough, since that may fail.

import { find, make } from "../dom.ts";
import { recall, remember } from "../storage.ts";

/** A page's drafts: by the id of the post that is being edited, or under "new". */
type Drafts = Record<string, string>;

/** The tab's own copy comes first, so two tabs keep their drafts apart. The other outlasts the tab. */
const AREAS = ["sessionStorage", "localStorage"] as const;
type Area = (typeof AREAS)[number];

const keyOf = (form: HTMLFormElement) => `quillo-posts-v1:${form.dataset.page}`;

const draftsIn = (area: Area, form: HTMLFormElement) => (recall(area, keyOf(form)) ?? {}) as Drafts;

function update(form: HTMLFormElement, added: Drafts, isKept: (text: string) => boolean) {
  for (const area of AREAS) {
    const kept = Object.entries({ ...draftsIn(area, form), ...added }).filter(([, text]) => isKept(text));
    remember(area, keyOf(form), kept.length > 0 ? Object.fromEntries(kept) : null);
  }
}

/** The server trims a post, and not by quite the rules of JavaScript. */
const wordsOf = (text = "") => text.replace(/[\s\x85]+/g, " ").trim();

export function forgetSavedDrafts(form: HTMLFormElement) {
  const saved = [...document.querySelectorAll<HTMLElement>(".post[data-source]")].map(({ dataset }) =>
    wordsOf(dataset.source),
  );
  if (saved.length > 0) update(form, {}, (text) => !saved.includes(wordsOf(text)));
}

export function keepDraft(form: HTMLFormElement) {
  const box = find<HTMLTextAreaElement>("textarea", form);
  const slot = form.dataset.post ?? "new";
  const save = (typed: string) => update(form, { [slot]: typed }, (text) => text.trim() !== "");

  const draft = AREAS.map((area) => draftsIn(area, form)[slot]).find((text) => typeof text === "string");
  // Someone on a slow connection may have begun to type before this script came.
  if (form.dataset.returned || box.value !== box.defaultValue) save(box.value);
  else if (draft !== undefined && draft !== box.value) {
    box.value = draft;
    box.parentElement?.after(make("p", { class: "note" }, "This is a draft that you have not sent."));
  }
  box.addEventListener("input", () => save(box.value));
  form.querySelector("[data-cancel]")?.addEventListener("click", () => save(""));
}
