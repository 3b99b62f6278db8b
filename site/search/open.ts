import { find } from "../dom.ts";

const dialog = find<HTMLDialogElement>("#search");

function open() {
  dialog.showModal();
  find<HTMLInputElement>("input", dialog).select();
  void import("./results.ts");
}

const isTyping = (target: EventTarget | null) =>
  target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"));

find("#open-search").addEventListener("click", open);
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
addEventListener("keydown", (event) => {
  const withModifier = event.ctrlKey || event.metaKey;
  if (withModifier ? event.key !== "k" : event.key !== "/" || isTyping(event.target)) return;
  event.preventDefault();
  open();
});
