import type { Example } from "#sandbox";
import { find, make, messageOf } from "../dom.ts";
import { allDrafts, type Draft, draftToResume, migrateDrafts, OpenDraft } from "./drafts.ts";
import { Runner } from "./runner.ts";
import { fromFragment, toFragment } from "./share.ts";
import { STARTERS } from "./starters.ts";
import { Workspace } from "./workspace.ts";

const programs = find<HTMLSelectElement>("#programs");
const notice = find("#notice");
const runner = new Runner();
const workspace = new Workspace({ onChange, onRun: run });
const openDraft = new OpenDraft();
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function tell(text: string) {
  notice.textContent = text;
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
}

function run() {
  tell("");
  void runner.run(workspace.example);
  // On a narrow screen the panes are below the editor.
  if (!find("#editor").contains(document.activeElement)) find(".results").scrollIntoView({ block: "nearest" });
}

function open(example: Example, draft: Draft | null = null) {
  openDraft.switchTo(draft);
  listPrograms();
  workspace.load(example);
  runner.reset(example);
}

/** A link's program is a stranger's, so it is shown and not run. Gives whether there was one. */
async function openLink(): Promise<boolean> {
  const shared = await fromFragment(location.hash).catch((thrown) => tell(messageOf(thrown)));
  if (!shared) return false;
  open(shared);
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
find("#stop").addEventListener("click", () => runner.stop());
find("#share").addEventListener("click", () => share().catch((thrown) => tell(messageOf(thrown))));
addEventListener("hashchange", openLink);
addEventListener("storage", listPrograms);
find("#name-draft").addEventListener("click", nameDraft);
find("#delete-draft").addEventListener("click", deleteDraft);
find("#format").addEventListener("click", async () => tell((await workspace.format()) ?? ""));
programs.addEventListener("change", () => {
  const draft = allDrafts().find(({ key }) => key === programs.value);
  const chosen = draft ?? STARTERS.find(({ label }) => label === programs.value);
  if (chosen) open(chosen.example, draft);
  forgetLink();
});

migrateDrafts();
if (!(await openLink())) {
  const draft = draftToResume();
  open(draft?.example ?? STARTERS[0].example, draft);
}
for (const control of document.querySelectorAll(".playground [data-awaits-script]"))
  control.removeAttribute("disabled");
