// What a page does with its examples. The editor, the sandbox and the live panes load when they are first used.

import { find } from "../dom.ts";
import { handleTabs } from "../playground/tabs.ts";
import { hasDrafts } from "./drafts.ts";
import { showHovers } from "./hover.ts";
import { exampleOf, restoreDrafts } from "./live-example.ts";
import type { Tab } from "./results.ts";

const cardOf = (inside: Element) => inside.closest(".example") as HTMLElement;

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
  const example = exampleOf(card);
  const action = button.dataset.action as "copy" | "edit" | "run" | "stop" | "reset" | "open";
  await (action === "copy" ? copy(button, example.textToCopy(button, card)) : example[action](card));
});

for (const list of document.querySelectorAll<HTMLElement>(".example [role=tablist]")) {
  handleTabs(list, (tab) => exampleOf(cardOf(list)).pick(tab.dataset.tab as Tab));
}
for (const preview of document.querySelectorAll(".example .preview")) exampleOf(cardOf(preview));
showHovers();

if (document.querySelector(".post-body code[class^='language-quillo']")) {
  (await import("./posts.ts")).makePostsRunnable();
}
if (hasDrafts()) await restoreDrafts();
