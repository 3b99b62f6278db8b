import type { Example } from "#sandbox";
import { find, make, messageOf } from "../dom.ts";
import { currentDraft, earlierDrafts, isSame, saveDraft, setAside } from "./drafts.ts";
import { Runner } from "./runner.ts";
import { fromFragment, toFragment } from "./share.ts";
import { STARTERS } from "./starters.ts";
import { Workspace } from "./workspace.ts";

const programs = find<HTMLSelectElement>("#programs");
const notice = find("#notice");
const runner = new Runner();
const workspace = new Workspace({ onChange, onRun: run });
/** What this tab last stored. Any other draft found in storage is earlier work, or another tab's. */
let saved: Example | null = null;
let choices: Example[] = [];

function tell(text: string) {
  notice.textContent = text;
}

function listPrograms() {
  const drafts = earlierDrafts();
  const firstLine = ({ source }: Example) => source.trim().split("\n", 1)[0].slice(0, 40);
  const group = (label: string, names: string[]) =>
    make("optgroup", { label }, ...names.map((name) => make("option", {}, name)));
  programs.replaceChildren(
    make("option", { hidden: true }, "Open…"),
    group(
      "Starters",
      STARTERS.map(({ label }) => label),
    ),
  );
  if (drafts.length > 0) programs.append(group("Your earlier drafts", drafts.map(firstLine)));
  choices = [...STARTERS.map(({ example }) => example), ...drafts];
}

function save() {
  const { example } = workspace;
  const stored = currentDraft();
  const isKnown = (draft: Example) =>
    [example, saved, ...STARTERS.map((starter) => starter.example)].some((known) => known && isSame(known, draft));
  if (stored && !isKnown(stored)) {
    setAside(stored);
    listPrograms();
  }
  saved = example;
  if (!saveDraft(example)) tell("This browser would not store your draft. Use Share to keep it.");
}

/** Once the program differs from its link, a reload has to bring back the draft instead. */
function forgetLink() {
  if (location.hash) history.replaceState(null, "", location.pathname);
  tell("");
}

function onChange() {
  // So that the starter which this was can be picked afresh.
  programs.selectedIndex = 0;
  forgetLink();
  save();
}

function run() {
  tell("");
  save();
  void runner.run(workspace.example);
  // On a narrow screen the panes are below the editor.
  if (!find("#editor").contains(document.activeElement)) find(".results").scrollIntoView({ block: "nearest" });
}

function open(example: Example) {
  saved = null;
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
programs.addEventListener("change", () => {
  open(choices[programs.selectedIndex - 1]);
  forgetLink();
  save();
});

listPrograms();
if (!(await openLink())) {
  const draft = currentDraft();
  open(draft ?? STARTERS[0].example);
  saved = draft;
}
for (const control of document.querySelectorAll(".playground [data-awaits-script]"))
  control.removeAttribute("disabled");
