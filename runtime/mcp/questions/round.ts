import type { Context } from "../../context/context.ts";
import { type Answer, type Choice, type CurrentToolCall, type Question, siteKey } from "../../context/tool-call.ts";
import type { Client } from "../client.ts";
import type { Tool } from "../tools.ts";
import { Asking, Cancelled, Ended, type Halt, Refused } from "./halts.ts";

export const MAX_QUESTIONS = 100;

/** An answer, and the fingerprint of the question that it was given to. Null means declined. */
export type Answered = readonly [fingerprint: string, answer: Answer];

/** One run of a tool from its top, with the answers given so far. */
export class Round implements CurrentToolCall {
  /** Lines for the result, about questions that the client could not ask. */
  readonly notes: string[] = [];
  /** Kept, so that the round stays stopped even if something on the way out swallows the signal. */
  halt: Halt | null = null;
  private firstChange: string | null = null;
  private asked = 0;

  /** With no tool, it stands for code that runs around a call, such as a guard, which may never ask. */
  constructor(
    private readonly ctx: Context,
    private readonly client: Client,
    private readonly tool: Tool | null,
    private readonly answers: readonly Answered[] = [],
  ) {}

  get mayAsk(): boolean {
    return this.tool?.mayAsk ?? false;
  }

  get readOnly(): boolean {
    return this.tool?.facts.readOnly ?? false;
  }

  noteChange(what: string): void {
    if (this.halt) throw this.halt;
    this.firstChange ??= what;
  }

  /** A tool that has begun to change things runs to its end, so that it leaves nothing half done. */
  cancel(): void {
    if (this.firstChange !== null) return;
    this.halt ??= new Cancelled();
    if (this.ctx.meter) this.ctx.meter.interruption = this.halt;
  }

  ask(question: Question): Answer {
    if (this.halt) throw this.halt;
    const problem = this.problemWith(question);
    if (problem) return this.stop(new Refused(question, problem));
    const earlier = this.answers[this.asked++];
    if (earlier) return this.replay(question, earlier);
    if (this.client.canAsk) return this.stop(new Asking(question, this.fingerprint(question)));
    if (question.kind === "confirm")
      return this.stop(new Ended("this needs the user's yes, and this client cannot ask"));
    this.notes.push(notAsked(question));
    return question.fallback;
  }

  private problemWith({ site }: Question): string | null {
    if (!site || !this.tool?.questionSites.has(siteKey(site.file, site.offset))) {
      return "this question is refused, because `quillo check` did not see a tool ask it: ask in the tool itself, or in a function that it calls";
    }
    // The tool runs again from the top once the person answers, so the change would be made twice.
    if (this.firstChange !== null)
      return `a tool asks before it changes anything, and this comes after ${this.firstChange}`;
    return this.asked >= MAX_QUESTIONS ? `a call may ask at most ${MAX_QUESTIONS} questions` : null;
  }

  private replay(question: Question, [fingerprint, answer]: Answered): Answer {
    if (fingerprint !== this.fingerprint(question)) {
      const text = `the question changed after the user answered it, so nothing was done. Call again to ask: ${question.text}`;
      return this.stop(new Ended(text));
    }
    if (question.kind === "confirm") return answer === true;
    return answer ?? this.stop(new Ended(`the user declined to answer: ${question.text}`));
  }

  /** An answer belongs to a place in the code, a text and a set of choices. */
  private fingerprint(question: Question): string {
    const { site, text } = question;
    const choices = question.kind === "about" ? question.choices : null;
    return this.ctx.program.host.sha256(JSON.stringify([site?.file, site?.offset, text, choices]), "base64url");
  }

  private stop(halt: Halt): never {
    this.halt = halt;
    throw halt;
  }
}

function notAsked({ text, choices, fallback }: Choice): string {
  const title = choices.find(([key]) => key === fallback)?.[1];
  const taken = title === undefined ? "it has no default, so nothing was chosen" : `the default "${title}" was taken`;
  return `the user was not asked "${text}": ${taken}`;
}
