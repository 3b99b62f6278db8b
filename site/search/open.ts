// The search dialog. The ranking and the pages' text are downloaded when it is first opened.

import { find } from "../dom.ts";
import { moveSelection, openSelected, showResults } from "./results.ts";
import type { Answer } from "./worker.ts";

const dialog = find<HTMLDialogElement>("#search");
const input = find<HTMLInputElement>("input", dialog);
const status = find("[role=status]", dialog);

let worker: Worker | null = null;
/** The question whose results are showing. */
let answered = "";
/** Enter was pressed before the results for what is typed had come. */
let opensOnAnswer = false;

function startWorker(): Worker {
  status.textContent = "Loading…";
  const started = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  started.addEventListener("message", ({ data }: MessageEvent<Answer>) => show(data));
  started.addEventListener("error", giveUp);
  return started;
}

/** The next key, opening or return of the connection starts another worker. */
function giveUp() {
  worker?.terminate();
  worker = null;
  opensOnAnswer = false;
  showResults([]);
  status.textContent = "Search could not be downloaded. It will try again when you are online, or as you type.";
}

function show({ question, results }: Answer) {
  if (results === null) return giveUp();
  if (question !== input.value) return;
  answered = question;
  showResults(results);
  status.textContent = results.length === 0 && question.trim() ? `Nothing on this site matches "${question}".` : "";
  if (opensOnAnswer && dialog.open) openSelected();
  opensOnAnswer = false;
}

function ask() {
  opensOnAnswer = false;
  worker ??= startWorker();
  worker.postMessage(input.value);
}

function choose() {
  if (answered === input.value) return openSelected();
  ask();
  opensOnAnswer = true;
}

function open() {
  dialog.showModal();
  input.select();
  ask();
}

const isTyping = (target: EventTarget | null) =>
  target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"));

find("#open-search").addEventListener("click", open);
// A result may be a section of this very page, which loads nothing.
dialog.addEventListener("click", ({ target, ctrlKey, metaKey }) => {
  const isResult = target instanceof Element && target.closest("a") && !ctrlKey && !metaKey;
  if (target === dialog || isResult) dialog.close();
});
input.addEventListener("input", ask);
input.addEventListener("keydown", (event) => {
  if (event.key === "ArrowDown") moveSelection(1);
  else if (event.key === "ArrowUp") moveSelection(-1);
  else if (event.key === "Enter" && !event.isComposing) choose();
  else return;
  event.preventDefault();
});
addEventListener("online", () => dialog.open && ask());
addEventListener("keydown", (event) => {
  const withModifier = event.ctrlKey || event.metaKey;
  if (withModifier ? event.key !== "k" : event.key !== "/" || isTyping(event.target)) return;
  event.preventDefault();
  open();
});
