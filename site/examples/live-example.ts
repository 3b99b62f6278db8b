import type { Example, Outcome } from "#sandbox";
import { Engine } from "#sandbox";
import { addressOf } from "../address.ts";
import { find, make, messageOf } from "../dom.ts";
import { toFragment } from "../playground/share.ts";
import { partHtml } from "./cards.ts";
import { Part } from "./part.ts";
import { exampleFrom } from "./read-example.ts";

/** One engine serves the page, so only the first run pays for starting it. */
const engine = new Engine();
let running: LiveExample | null = null;
const examples = new Map<string | undefined, LiveExample>();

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

/** What an example's buttons do. It may lie in several cards, and may borrow its program from the example above. */
class LiveExample {
  private readonly cards: HTMLElement[];
  private readonly parts: Part[];
  private readonly printed: string | null;
  private runs = 0;

  constructor({ dataset: { example, program } }: HTMLElement) {
    this.cards = all(`[data-example="${example}"]`);
    const programParts = `[data-example="${program}"] > .part:not([data-role=scenario], [data-role=output])`;
    const parts = all(`${programParts}, [data-example="${example}"] > [data-role=scenario]`);
    this.parts = [...keptFiles(find(`[data-example="${program}"]`)), ...parts].map(Part.of);
    this.printed = this.inCards("[data-role=output] code")[0]?.textContent ?? null;
  }

  private inCards(selector: string) {
    return this.cards.flatMap((card) => [...card.querySelectorAll<HTMLElement>(selector)]);
  }

  private get ownParts() {
    return this.parts.filter(({ element }) => this.cards.some((card) => card.contains(element)));
  }

  private get example(): Example {
    const texts = this.parts.map(({ role, element, text }) => ({ role, path: element.dataset.path, text }));
    return exampleFrom(this.cards[0].dataset.mode, texts);
  }

  /** A post's example has no output until it is run. */
  private get output(): HTMLElement {
    if (this.inCards("[data-role=output]").length === 0) {
      this.cards.at(-1)?.insertAdjacentHTML("beforeend", partHtml("output", ""));
    }
    return this.inCards("[data-role=output]")[0];
  }

  private offer(action: string, isOffered: boolean) {
    for (const button of this.inCards(`[data-action=${action}]`)) {
      // A hidden button would drop the keyboard's place on the page.
      if (!isOffered && button === document.activeElement)
        find("[data-action=run]", button.parentNode ?? document).focus();
      button.hidden = !isOffered;
    }
  }

  private show(status: string, outcome?: Outcome) {
    find("[role=status]", this.output).textContent = status;
    this.output.ariaBusy = String(running === this);
    this.offer("stop", running === this);
    if (!outcome) return;
    const code = find("code", this.output);
    code.replaceChildren(outcome.output);
    if (outcome.problem !== null) code.append(make("span", { class: "problem" }, outcome.problem));
  }

  get hasDraft() {
    return this.ownParts.some((part) => part.draft !== null);
  }

  /** The program with its setup, since it would not run without. */
  textToCopy(card: HTMLElement): string {
    const { setup, source, scenario } = this.example;
    return card.querySelector("[data-role=main]") ? (setup ?? "") + source : (scenario ?? "");
  }

  async openEditors() {
    await Promise.all(this.ownParts.map((part) => part.edit(() => void this.run())));
    this.offer("reset", true);
  }

  async edit(card: HTMLElement) {
    await this.openEditors();
    Part.of(card.querySelector("[data-role=main]") ?? find("[data-role=scenario]", card)).focus();
  }

  async run(pressedIn?: HTMLElement) {
    running?.stop();
    running = this;
    const run = ++this.runs;
    const started = performance.now();
    this.offer("reset", true);
    this.show("Running…");
    const outcome = await engine.run(this.example).catch((thrown) => ({ output: "", problem: messageOf(thrown) }));
    if (running !== this || run !== this.runs) return;
    running = null;
    const isAsPrinted = outcome.problem === null && outcome.output === this.printed;
    const time = `in ${Math.round(performance.now() - started)} ms`;
    this.show(`${outcome.problem === null ? "Ran" : "Failed"} ${time}${isAsPrinted ? ", as printed" : ""}`, outcome);
    if (pressedIn) this.output.scrollIntoView({ block: "nearest" });
  }

  stop() {
    if (running !== this) return;
    running = null;
    engine.stop();
    this.show("Stopped", { output: "", problem: null });
  }

  reset() {
    this.stop();
    for (const part of this.ownParts) part.reset();
    this.show("", { output: this.printed ?? "", problem: null });
    if (this.printed === null) this.output.remove();
    this.offer("reset", false);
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

export async function restoreDrafts() {
  const edited = all(".example")
    .map(exampleOf)
    .filter((example) => example.hasDraft);
  await Promise.all(edited.map((example) => example.openEditors()));
}
