import type { CallSite } from "./context.ts";

/** What the layers below `mcp/` know of the tool call being answered. */
export interface CurrentToolCall {
  /** Whether the tool may ask the person; `parallel` then runs in order. */
  readonly mayAsk: boolean;
  /** Whether the database must refuse writes. */
  readonly readOnly: boolean;
  /** Told just before anything is changed, after which no question may come. It throws if the call was cancelled. */
  noteChange(what: string): void;
  /** The person's answer, if it is already here. Otherwise this stops the call. */
  ask(question: Question): Answer;
}

export type Question = YesOrNo | Choice;

interface YesOrNo {
  readonly kind: "confirm";
  readonly site: CallSite | null;
  readonly text: string;
}

export interface Choice {
  readonly kind: "about";
  readonly site: CallSite | null;
  readonly text: string;
  readonly choices: readonly (readonly [key: string, title: string])[];
  readonly fallback: string | null;
}

/** A bool for `confirm`, a key for `about`, and null for neither. */
export type Answer = boolean | string | null;

/** How `ToolFacts` names a place where a question is asked. */
export const siteKey = (file: string, offset: number): string => `${file}:${offset}`;
