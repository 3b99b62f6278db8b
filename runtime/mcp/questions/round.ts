import type { Context } from "../../context/context.ts";
import type { McpEndpoint } from "../../context/definitions.ts";
import {
  type Choice,
  type CurrentToolCall,
  type ProgressReport,
  type Question,
  siteKey,
} from "../../context/tool-call.ts";
import type { Value } from "../../values/value.ts";
import type { Client } from "../client.ts";
import type { Progress } from "../progress.ts";
import { formSchema, needsAnswer, readForm } from "./form-fields.ts";
import { type Answered, answerValue } from "./forms.ts";
import { Asking, Cancelled, Ended, type Halt, Refused } from "./halts.ts";

export const MAX_QUESTIONS = 100;

/** What a round knows of the call that it belongs to. */
export interface CallSoFar {
  readonly endpoint: McpEndpoint;
  readonly answers: readonly Answered[];
  readonly progress: Progress | null;
}

/** One run of a tool from its top, with the answers given so far. */
export class Round implements CurrentToolCall {
  /** Lines for the result, about questions that the client could not ask. */
  readonly notes: string[] = [];
  /** The signal that stopped the round. It is kept in case code on the way out swallows it. */
  halt: Halt | null = null;
  private firstChange: string | null = null;
  private asked = 0;

  /** With no call, it stands for code that runs around a call, such as a guard, which may never ask. */
  constructor(
    private readonly ctx: Context,
    private readonly client: Client,
    private readonly call: CallSoFar | null = null,
  ) {}

  get mayAsk(): boolean {
    return this.call !== null && this.call.endpoint.facts.questions.length > 0;
  }

  get readOnly(): boolean {
    return this.call?.endpoint.facts.readOnly ?? false;
  }

  reportProgress(report: ProgressReport): void {
    this.call?.progress?.report(report);
  }

  noteChange(what: string, onlyFetches = false): void {
    if (this.halt) throw this.halt;
    const endpoint = this.call?.endpoint;
    if (endpoint?.kind === "resource" && !onlyFetches) {
      this.stop(
        new Refused(`a resource changes nothing, so \`${endpoint.name}\` was stopped at ${what}`, endpoint.place),
      );
    }
    this.firstChange ??= what;
  }

  /** A tool that has begun to change things runs to its end, so that it leaves nothing half done. */
  cancel(): void {
    if (this.firstChange !== null) return;
    this.halt ??= new Cancelled();
    if (this.ctx.meter) this.ctx.meter.interruption = this.halt;
  }

  ask(question: Question): Value {
    if (this.halt) throw this.halt;
    const problem = this.problemWith(question);
    if (problem) return this.stop(new Refused(`\`${question.kind}\`: ${problem}`, question.site));
    const earlier = this.call?.answers[this.asked++];
    if (earlier) return this.replay(question, earlier);
    if (this.client.canAsk) return this.stop(new Asking(question, this.fingerprint(question)));
    return this.withoutAsking(question);
  }

  private withoutAsking(question: Question): Value {
    switch (question.kind) {
      case "confirm":
        return this.stop(new Ended("this needs the user's yes, and this client cannot ask"));
      case "about":
        this.notes.push(notAsked(question));
        return question.fallback;
      case "ask_for":
        if (needsAnswer(question.type)) {
          return this.stop(new Ended(`this needs the user's answer, and this client cannot ask: ${question.text}`));
        }
        this.notes.push(`the user was not asked "${question.text}": the defaults were taken`);
        return {};
    }
  }

  private problemWith({ site }: Question): string | null {
    if (this.call?.endpoint.kind === "resource") return "a resource cannot ask: it is also read with no one watching";
    if (!site || !this.call?.endpoint.facts.questions.includes(siteKey(site.file, site.offset))) {
      return "this question is refused, because `quillo check` did not see a tool ask it: ask in the tool itself, or in a function that it calls";
    }
    // The tool runs again from the top once the person answers, so the change would be made twice.
    if (this.firstChange !== null)
      return `a tool asks before it changes anything, and this comes after ${this.firstChange}`;
    return this.asked >= MAX_QUESTIONS ? `a call may ask at most ${MAX_QUESTIONS} questions` : null;
  }

  private replay(question: Question, [fingerprint, answer]: Answered): Value {
    if (fingerprint !== this.fingerprint(question)) {
      const text = `the question changed after the user answered it, so nothing was done. Call again to ask: ${question.text}`;
      return this.stop(new Ended(text));
    }
    if (question.kind === "confirm") return answer === true;
    if (answer === null) return this.stop(new Ended(`the user declined to answer: ${question.text}`));
    if (question.kind === "about") return answerValue(answer);
    const fields = readForm(question.type, answerValue(answer));
    if (typeof fields !== "string") return fields;
    return this.stop(new Ended(`the answer does not fit the form, so nothing was done: ${fields}`));
  }

  /** An answer belongs to a place in the code, a text, and a set of choices or fields. */
  private fingerprint(question: Question): string {
    const { site, text } = question;
    const choices = question.kind === "about" ? question.choices : null;
    const inputs = question.kind === "ask_for" ? formSchema(question.type, true) : choices;
    return this.ctx.program.host.sha256(JSON.stringify([site?.file, site?.offset, text, inputs]), "base64url");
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
