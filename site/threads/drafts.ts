// Keeps what is typed in a post's form until the server shows it as a post. Sending is not enough, since that may fail.

import { find, make } from "../dom.ts";
import { recall, remember, storedKeys } from "../storage.ts";

/** A page's drafts: by the id of the post that is being edited, or under "new". */
type Drafts = Record<string, string>;

/** The tab's own copy comes first, so two tabs keep their drafts apart. The other outlasts the tab. */
const AREAS = ["sessionStorage", "localStorage"] as const;
type Area = (typeof AREAS)[number];

const PREFIX = "quillo-posts-v1:";
const keyOf = (form: HTMLFormElement) => `${PREFIX}${form.dataset.page}`;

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

/** A post that was deleted while it was being edited has no form to take the draft, so that is shown to be copied. */
export function showStrandedDraft(notice: HTMLElement) {
  const draft = AREAS.flatMap((area) =>
    storedKeys(area)
      .filter((key) => key.startsWith(PREFIX))
      .map((key) => (recall(area, key) as Drafts | null)?.[notice.dataset.missingPost as string]),
  ).find((text) => typeof text === "string");
  if (draft === undefined) return;
  const box = make("textarea", { class: "input", readonly: true }, draft);
  notice.after(make("label", { class: "field" }, "Your edit, which was not saved", box));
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
