// The checker's findings, completion and hover, in the editor. The work is done in a worker, so typing never waits.

import { autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { setDiagnostics } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { addressOf } from "../address.ts";
import { find, make, withCode } from "../dom.ts";
import type { Finding, Questions } from "./checker-worker.ts";
import type { Documents } from "./documents.ts";

const PAUSE_MS = 250;
const MOST_LISTED = 50;

export class Assistance {
  private readonly worker = new Worker(new URL("./checker-worker.ts", import.meta.url), { type: "module" });
  private documents: Documents = new Map();
  private findings: Finding[] = [];
  private readonly failures = new Map<string, Finding>();
  private shown = "";
  private pause: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly view: EditorView,
    private readonly goTo: (name: string, offset: number) => void,
  ) {}

  private ask<Name extends keyof Questions>(name: Name, ...args: Parameters<Questions[Name]>) {
    const { port1, port2 } = new MessageChannel();
    this.worker.postMessage({ name, args }, [port2]);
    return new Promise<Awaited<ReturnType<Questions[Name]>>>((resolve) => {
      port1.onmessage = ({ data }) => {
        port1.close();
        resolve(data);
      };
    });
  }

  format(text: string) {
    return this.ask("format", text);
  }

  rename(name: string, offset: number, to: string) {
    return this.ask("rename", this.documents, name, offset, to);
  }

  async hasErrors(): Promise<boolean> {
    return (await this.ask("findings", this.documents)).some(({ level }) => level === "error");
  }

  /** Marks a failure of the running program, until the next edit or run. */
  markFailure(failure: Finding) {
    this.failures.set(`${failure.file}:${failure.line}`, failure);
    this.underline(this.shown);
  }

  clearFailures() {
    this.failures.clear();
    this.underline(this.shown);
  }

  check(documents: Documents) {
    this.failures.clear();
    this.documents = documents;
    this.findings = [];
    clearTimeout(this.pause);
    const pause = setTimeout(async () => {
      const findings = await this.ask("findings", documents);
      if (pause !== this.pause) return;
      this.findings = findings;
      this.underline(this.shown);
      this.list();
    }, PAUSE_MS);
    this.pause = pause;
  }

  underline(name: string) {
    this.shown = name;
    const { state } = this.view;
    const within = (offset: number) => Math.min(offset, state.doc.length);
    const marks = [...this.findings, ...this.failures.values()]
      .filter((finding) => finding.file === name)
      .map(({ start, end, level, text }) => ({
        from: within(start),
        to: within(end),
        severity: level,
        message: text,
        renderMessage: () => make("span", {}, ...withCode(text)),
      }));
    this.view.dispatch(setDiagnostics(state, marks));
  }

  private list() {
    const rows = this.findings.slice(0, MOST_LISTED).map(({ file, line, start, level, text }) => {
      const row = make(
        "button",
        { type: "button" },
        make("b", { class: level }, `${file}:${line}: ${level}: `),
        ...withCode(text),
      );
      row.addEventListener("click", () => this.goTo(file, start));
      return row;
    });
    find("#findings").replaceChildren(
      ...(rows.length > 0 ? rows : [make("p", { class: "note" }, "The checker finds no problems.")]),
    );
  }

  extension(name: string): Extension {
    const complete: CompletionSource = async (context) => {
      if (!context.explicit && !context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*\.?$/u)) return null;
      const from = context.matchBefore(/[\p{L}\p{N}_]*$/u)?.from ?? context.pos;
      const offers = await this.ask("completions", this.documents, name, context.pos);
      // A signature opens with the name, which the list already shows.
      const options = offers.map(({ label, detail, summary }) => ({
        label,
        detail: detail?.replace(/^[^(:=]*?(?=[(:]| =)/, ""),
        info: summary,
      }));
      // With no `validFor`, each key asks again, so the list closes on a whole word and Enter starts a new line.
      return { from, options };
    };
    const hover = async (_view: EditorView, offset: number): Promise<Tooltip | null> => {
      const found = await this.ask("hover", this.documents, name, offset);
      if (!found) return null;
      const dom = make(
        "div",
        { class: "hover" },
        make("code", {}, found.heading),
        make("p", {}, ...withCode(found.text)),
      );
      if (found.builtin)
        dom.append(make("a", { href: addressOf(`reference/${found.builtin}/`), target: "_blank" }, "Reference"));
      return { pos: found.start, end: found.end, above: true, create: () => ({ dom }) };
    };
    return [autocompletion({ override: [complete], icons: false }), hoverTooltip(hover)];
  }
}
