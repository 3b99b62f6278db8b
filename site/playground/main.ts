import type { Example } from "#sandbox";
import { find, make, messageOf, withCode } from "../dom.ts";
import { recall, remember } from "../storage.ts";
import { allDrafts, type Draft, draftToResume, migrateDrafts, OpenDraft } from "./drafts.ts";
import { Runner } from "./runner.ts";
import { fromFragment, toFragment } from "./share.ts";
import { handleSplit } from "./split.ts";
import { STARTERS } from "./starters.ts";
import { Workspace } from "./workspace.ts";

const programs = find<HTMLSelectElement>("#programs");
const notice = find("#notice");
const autoRun = find<HTMLInputElement>("#auto-run");
const workspace = new Workspace({ onChange, onRun: run, tell });
const runner = new Runner(workspace);
const openDraft = new OpenDraft();
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const AUTO_RUN_KEY = "quillo-playground-auto-run";
const TYPING_PAUSE_MS = 1000;
/** Holds a draft's key while its page is starting. Some browsers freeze the whole tab for a loop in a frame. */
const STARTING_KEY = "quillo-playground-starting";
const PAGE_START_MS = 2000;

/** False for a link's program until the reader has run it, and after Stop. */
let mayRunUnasked = false;
/** The label of the starter that is open, until an edit makes it a draft. */
let openStarter: string | undefined;
let pause: ReturnType<typeof setTimeout> | undefined;

function tell(text: string) {
  notice.replaceChildren(...withCode(text));
}

const titleOf = ({ name, example }: Draft) =>
  name || example.source.trim().split("\n", 1)[0].slice(0, 40) || "Untitled";

function listPrograms() {
  const starters = STARTERS.map(({ label }) => make("option", {}, label));
  const drafts = allDrafts().map((draft) =>
    make("option", { value: draft.key }, `${titleOf(draft)} · ${DATE.format(draft.savedAt)}`),
  );
  programs.replaceChildren(
    make("option", { hidden: true }, "Open…"),
    make("optgroup", { label: "Starters" }, ...starters),
  );
  if (drafts.length > 0) programs.append(make("optgroup", { label: "Your drafts" }, ...drafts));
  programs.value = openDraft.current?.key ?? openStarter ?? programs.options[0].value;
  // Another tab may have deleted the draft.
  if (programs.selectedIndex < 0) programs.selectedIndex = 0;
  find("#draft-actions").hidden = openDraft.current === null;
}

function save(name?: string) {
  if (!openDraft.save(workspace.example, name)) tell("This browser would not store your draft. Use Share to keep it.");
  listPrograms();
}

function nameDraft() {
  const name = prompt("The draft's name", openDraft.current?.name);
  if (name !== null) save(name.trim());
}

function deleteDraft() {
  if (!openDraft.current || !confirm(`Delete the draft "${titleOf(openDraft.current)}"?`)) return;
  openDraft.delete();
  open(STARTERS[0].example);
  programs.focus();
}

/** Once the program differs from its link, a reload has to bring back the draft instead. */
function forgetLink() {
  if (location.hash) history.replaceState(null, "", location.pathname);
  tell("");
}

function onChange() {
  forgetLink();
  save();
  cancelAutoRun();
  if (!autoRun.checked || !mayRunUnasked) return;
  if (workspace.showsMigration) return tell("A migration is applied only once, so press Run when it is whole.");
  const own = setTimeout(async () => {
    // While the checker has errors to show, the last run that worked stays in view.
    if (!(await workspace.hasErrors()) && pause === own) void start();
  }, TYPING_PAUSE_MS);
  pause = own;
}

function cancelAutoRun() {
  clearTimeout(pause);
  pause = undefined;
}

async function start() {
  cancelAutoRun();
  mayRunUnasked = true;
  workspace.clearFailures();
  remember("localStorage", STARTING_KEY, openDraft.current?.key ?? null);
  await runner.run(workspace.example);
  setTimeout(noteSurvival, PAGE_START_MS);
}

function noteSurvival() {
  remember("localStorage", STARTING_KEY, null);
}

function stop() {
  cancelAutoRun();
  mayRunUnasked = false;
  runner.stop();
}

function resetData() {
  runner.reset(workspace.example);
  run();
  tell("The program's data, cookies and token were reset.");
}

function run() {
  tell("");
  void start();
  // On a narrow screen the panes are below the editor.
  if (!find("#editor").contains(document.activeElement)) find(".results").scrollIntoView({ block: "nearest" });
}

function open(example: Example, draft: Draft | null = null) {
  show(example, draft);
  const mayHaveFrozen = draft !== null && recall("localStorage", STARTING_KEY) === draft.key;
  if (mayHaveFrozen) tell("This draft's last run had not finished starting. It runs when you press Run.");
  else if (autoRun.checked) void start();
}

function show(example: Example, draft: Draft | null) {
  cancelAutoRun();
  mayRunUnasked = false;
  openDraft.switchTo(draft);
  openStarter = STARTERS.find((starter) => starter.example === example)?.label;
  listPrograms();
  workspace.load(example);
  runner.reset(example);
}

/** A link's program is a stranger's, so it is shown and not run. Gives whether there was one. */
async function openLink(): Promise<boolean> {
  const shared = await fromFragment(location.hash).catch((thrown) => tell(messageOf(thrown)));
  if (!shared) return false;
  show(shared, null);
  tell("This program came from a link. It runs when you press Run.");
  return true;
}

async function share() {
  history.replaceState(null, "", `#${await toFragment(workspace.example)}`);
  const isCopied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  tell(isCopied ? "Link copied. It holds the whole program." : "The address bar now holds the whole program.");
}

find("#run").addEventListener("click", run);
find("#stop").addEventListener("click", stop);
find("#reset").addEventListener("click", resetData);
find("#download").addEventListener("click", async () => (await import("./download.ts")).download(workspace.example));
autoRun.checked = recall("localStorage", AUTO_RUN_KEY) !== false;
autoRun.addEventListener("change", () => remember("localStorage", AUTO_RUN_KEY, autoRun.checked));
handleSplit();
for (const action of document.querySelectorAll("#more button"))
  action.addEventListener("click", () => find("#more").togglePopover(false));
find("#share").addEventListener("click", () => share().catch((thrown) => tell(messageOf(thrown))));
addEventListener("hashchange", openLink);
addEventListener("pagehide", noteSurvival);
addEventListener("storage", ({ key }) => key !== STARTING_KEY && listPrograms());
find("#name-draft").addEventListener("click", nameDraft);
find("#delete-draft").addEventListener("click", deleteDraft);
find("#format").addEventListener("click", async () => tell((await workspace.format()) ?? ""));
programs.addEventListener("change", () => {
  const draft = allDrafts().find(({ key }) => key === programs.value);
  const chosen = draft ?? STARTERS.find(({ label }) => label === programs.value);
  forgetLink();
  if (chosen) open(chosen.example, draft);
});

migrateDrafts();
if (!(await openLink())) {
  const draft = draftToResume();
  open(draft?.example ?? STARTERS[0].example, draft);
}
for (const control of document.querySelectorAll(".playground [data-awaits-script]"))
  control.removeAttribute("disabled");
