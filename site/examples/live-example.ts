import { Engine, type Example, MAIN_FILE, type Outcome } from "#sandbox";
import { addressOf } from "../address.ts";
import { find, make, messageOf } from "../dom.ts";
import { toFragment } from "../playground/share.ts";
import { outputHtml } from "./cards.ts";
import { Part } from "./part.ts";
import { type Place, placesIn } from "./places.ts";
import { exampleFrom } from "./read-example.ts";
import { isSame, notLoaded, Results, type Tab } from "./results.ts";

/** One engine serves the page, so only the first run pays for starting it. */
const engine = new Engine();
let running: LiveExample | null = null;
const examples = new Map<string | undefined, LiveExample>();

/** The most lines of code that a failure quotes. */
const MOST_QUOTED = 3;

const all = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];

/** The files that examples further up marked `keep`: for each path, the nearest above. */
function keptFiles(card: HTMLElement): HTMLElement[] {
  const above = all(".example > [data-path]").filter(
    (part) => card.compareDocumentPosition(part) & Node.DOCUMENT_POSITION_PRECEDING,
  );
  return (card.dataset.kept?.split(" ") ?? []).flatMap(
    (path) => above.findLast((part) => part.dataset.path === path) ?? [],
  );
}

/** The sandbox gives a program's failure as its outcome, so one that is thrown means that the sandbox itself is broken. */
function outcomeOfBreakdown(thrown: unknown): Outcome {
  const message = messageOf(thrown);
  return { output: "", problem: /load|fetch|network/i.test(message) ? notLoaded("The sandbox") : message };
}

/** A post's example has no output block, so it gets one that is not in the page until it is run. */
function detachedOutput(): HTMLElement {
  const holder = make("div");
  holder.innerHTML = outputHtml("");
  return holder.firstElementChild as HTMLElement;
}

/** What an example's buttons do. It may lie in several cards, and may borrow its program from the example above. */
class LiveExample {
  private readonly cards: HTMLElement[];
  private readonly parts: Part[];
  private readonly original: Example;
  private readonly results: Results;
  private runs = 0;
  private failures: { part: Part; line: number }[] = [];

  constructor({ dataset: { example, program } }: HTMLElement) {
    this.cards = all(`[data-example="${example}"]`);
    const programParts = `[data-example="${program}"] > .part:not([data-role=scenario], [data-role=output])`;
    const parts = all(`${programParts}, [data-example="${example}"] > [data-role=scenario]`);
    this.parts = [...keptFiles(find(`[data-example="${program}"]`)), ...parts].map(Part.of);
    this.original = this.exampleOf((part) => part.original);
    const output = this.inCards("[data-role=output]")[0] ?? detachedOutput();
    this.results = new Results(output, this.original, () => this.example);
  }

  private inCards(selector: string) {
    return this.cards.flatMap((card) => [...card.querySelectorAll<HTMLElement>(selector)]);
  }

  private get ownParts() {
    return this.parts.filter(({ card }) => this.cards.includes(card));
  }

  private exampleOf(textOf: (part: Part) => string): Example {
    const texts = this.parts.map((part) => ({
      role: part.role,
      path: part.element.dataset.path,
      text: `${textOf(part)}\n`,
    }));
    return exampleFrom(this.cards[0].dataset.mode, texts);
  }

  private get example(): Example {
    return this.exampleOf((part) => part.text);
  }

  private offer(action: string, isOffered: boolean) {
    for (const button of this.inCards(`[data-action=${action}]`)) {
      // Move the focus first: hiding the focused button would lose the keyboard's place on the page.
      if (!isOffered && button === document.activeElement)
        find("[data-action=run]", button.parentNode ?? document).focus();
      button.hidden = !isOffered;
    }
  }

  /** Puts the results in the page if they are not there yet, and in the window if they are out of sight. */
  private revealResults() {
    const { element } = this.results;
    if (!element.isConnected) this.cards.at(-1)?.append(element);
    element.scrollIntoView({ block: "nearest" });
    // Results that are taller than the window show their top, where a failure is.
    find(".caption", element).scrollIntoView({ block: "nearest" });
  }

  get hasDraft() {
    return this.ownParts.some((part) => part.hasDraft);
  }

  /** The text under the button. The main code comes with its setup, since it would not run without. */
  textToCopy(button: HTMLElement, card: HTMLElement): string {
    const part = Part.of(button.closest(".part") ?? find(".part:not([data-role=setup])", card));
    const setups = part.role === "main" ? this.parts.filter(({ role }) => role === "setup") : [];
    return [...setups, part]
      .map(({ portableText }) => portableText)
      .filter(Boolean)
      .join("\n");
  }

  /** Gives whether the editor could be loaded. */
  async openEditors(): Promise<boolean> {
    const module = await import("./card-editor.ts").catch(() => null);
    if (!module) {
      this.results.showProblem(notLoaded("The editor"));
      this.revealResults();
      return false;
    }
    this.results.withdraw(notLoaded("The editor"));
    for (const part of this.ownParts)
      part.edit(module.CardEditor, { onChange: refreshAll, onRun: () => void this.run() });
    for (const card of this.cards) card.classList.add("editing");
    this.offer("reset", true);
    return true;
  }

  /** The caret goes to the code that the reader is looking at: the first under the toolbar that they pressed. */
  async edit(card: HTMLElement) {
    const bar = find(".bar", card).getBoundingClientRect();
    const inCard = this.ownParts.filter((part) => part.card === card && part.role !== "setup");
    const part =
      inCard.find(({ element }) => element.getBoundingClientRect().bottom > bar.bottom + bar.height) ?? inCard[0];
    const { top } = part.element.getBoundingClientRect();
    if (!(await this.openEditors())) return;
    // The editors above it are not as tall as the code that they replaced.
    scrollBy(0, part.element.getBoundingClientRect().top - top);
    part.focus();
  }

  pick(tab: Tab) {
    this.results.pick(tab);
  }

  async run() {
    running?.stop();
    running = this;
    const run = ++this.runs;
    const started = performance.now();
    const { example, results } = this;
    this.offer("reset", true);
    this.offer("stop", true);
    if (!results.element.isConnected) this.revealResults();
    results.showRunning();
    const isEdited = results.printed === null || !isSame(example, this.original);
    const outcome = await engine.run({ ...example, isEdited }).catch((thrown) => {
      // A worker remembers a download that failed, so the next run needs a new one.
      if (running === this && run === this.runs) engine.stop();
      return outcomeOfBreakdown(thrown);
    });
    if (running !== this || run !== this.runs) return;
    running = null;
    this.offer("stop", false);
    const { output, problem } = outcome;
    const remark = output === results.printed ? ", as printed" : output === "" ? ", and printed nothing" : "";
    const time = `in ${Math.round(performance.now() - started)} ms`;
    results.show(
      problem === null ? `Ran ${time}${remark}` : `Failed ${time}`,
      example,
      outcome,
      this.markFailures(outcome),
    );
    if (problem === null) results.restartLive();
    this.revealResults();
  }

  /** The part that holds a place, and the line within it. Several setups run as one text. */
  private locate({ file, line }: Place): LiveExample["failures"] {
    for (const part of this.parts.filter((each) => each.file === file)) {
      const { length } = part.text.split("\n");
      if (line <= length) return [{ part, line }];
      line -= length;
    }
    return [];
  }

  /** Marks the lines that a failure, a failed test or the log names. Gives a button for each, which leads to it. */
  private markFailures({ output, problem }: Outcome): HTMLElement[] {
    const reported = problem === null ? (output.match(/^ *log: .*/gm)?.join("\n") ?? "") : `${problem}\n${output}`;
    this.failures = placesIn(reported, MAIN_FILE).flatMap((place) => this.locate(place));
    this.drawMarks();
    return this.failures.slice(0, MOST_QUOTED).map(({ part, line }) => {
      const quoted = make("code", {}, part.text.split("\n")[line - 1].trim());
      const link = make("button", { type: "button", class: "place" }, `${part.file}, line ${line}`, quoted);
      link.addEventListener("click", async () => {
        if (!(await exampleOf(part.card).openEditors())) return;
        this.drawMarks();
        part.focus(line);
      });
      return link;
    });
  }

  private drawMarks() {
    for (const part of this.parts)
      part.markFailures(this.failures.flatMap((failure) => (failure.part === part ? failure.line : [])));
  }

  stop() {
    if (running !== this) return;
    running = null;
    engine.stop();
    this.offer("stop", false);
    this.results.pick("output");
    this.results.show("Stopped", this.example, { output: "", problem: null });
  }

  reset() {
    this.stop();
    for (const part of this.ownParts) part.reset();
    for (const card of this.cards) card.classList.remove("editing");
    this.results.reset();
    this.offer("reset", false);
    // Another scenario may show a run of the code that is now gone.
    for (const other of examples.values()) {
      if (other.results.isFromEdits && isSame(other.example, other.original)) other.results.reset();
    }
    refreshAll();
  }

  refresh() {
    this.results.refresh();
  }

  async open() {
    location.href = `${addressOf("playground/")}#${await toFragment(this.example)}`;
  }
}

export function exampleOf(card: HTMLElement): LiveExample {
  const example = examples.get(card.dataset.example) ?? new LiveExample(card);
  examples.set(card.dataset.example, example);
  return example;
}

const allExamples = () => new Set(all(".example").map(exampleOf));

/** An edit puts out of date the results of every example that shares the code. */
function refreshAll() {
  for (const example of allExamples()) example.refresh();
}

export async function restoreDrafts() {
  refreshAll();
  await Promise.all([...allExamples()].map((example) => example.hasDraft && example.openEditors()));
}
