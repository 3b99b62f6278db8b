// Shows a post's preview under its form. Without a script, the same request gives a page of its own.

import { make } from "../dom.ts";
import { addCards } from "../examples/posts.ts";

let previews = 0;

async function fetchPreview(form: HTMLFormElement, submitter: HTMLElement): Promise<Element | null> {
  const body = new URLSearchParams([...new FormData(form, submitter)] as string[][]);
  const page = await (await fetch(form.action, { method: "POST", body })).text();
  return new DOMParser().parseFromString(page, "text/html").querySelector(".account :is(.preview, .problem)");
}

export async function showPreview(form: HTMLFormElement, submitter: HTMLElement) {
  const number = ++previews;
  const answer = await fetchPreview(form, submitter).catch(() => null);
  if (number !== previews) return;
  const shown = answer ?? make("p", { class: "problem", role: "alert" }, "The preview could not be loaded.");
  document.querySelector("[data-preview]")?.remove();
  // An example's running state is remembered by its post's id, so each preview needs another.
  shown.id = `preview-${number}`;
  shown.setAttribute("data-preview", "");
  form.after(shown);
  addCards(shown);
  shown.scrollIntoView({ block: "nearest" });
}
