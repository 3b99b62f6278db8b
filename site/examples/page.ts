// All that a reader downloads for the examples until they press a button.

import { find } from "../dom.ts";
import { hasDrafts } from "./drafts.ts";

async function copy(button: HTMLElement, text: string) {
  await navigator.clipboard.writeText(text);
  button.classList.add("done");
  setTimeout(() => button.classList.remove("done"), 1500);
}

addEventListener("click", async ({ target }) => {
  const button = target instanceof Element ? target.closest<HTMLElement>("button[data-action]") : null;
  const card = button?.closest<HTMLElement>(".example, .listing");
  if (!button || !card) return;
  if (card.matches(".listing")) return copy(button, find("pre", card).textContent);
  const example = (await import("./live-example.ts")).exampleOf(card);
  const action = button.dataset.action as "copy" | "edit" | "run" | "stop" | "reset" | "open";
  await (action === "copy" ? copy(button, example.textToCopy(card)) : example[action](card));
});

if (document.querySelector(".post-body code[class^='language-quillo']")) {
  (await import("./posts.ts")).makePostsRunnable();
}
if (hasDrafts()) await (await import("./live-example.ts")).restoreDrafts();
