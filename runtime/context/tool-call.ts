import type { NamedType } from "../values/types.ts";
import type { Value } from "../values/value.ts";
import type { CallSite } from "./context.ts";

/** What the layers below `mcp/` know of the tool call, resource read or prompt being answered. */
export interface CurrentToolCall {
  /** Whether the tool may ask the person; `parallel` then runs in order. */
  readonly mayAsk: boolean;
  /** Whether the database must refuse writes. */
  readonly readOnly: boolean;
  /**
   * Called just before anything is changed. The tool may ask no question after that. It throws if the call was
   * cancelled, or if this is a resource and the builtin does more than fetch.
   */
  noteChange(what: string, onlyFetches?: boolean): void;
  /** Tells the client how far the work has come, if it asked to be told. */
  reportProgress(report: ProgressReport): void;
  /** The person's answer, if it is already here. Otherwise this stops the call. */
  ask(question: Question): Value;
}

export interface ProgressReport {
  readonly done: number;
  readonly total: number | null;
  readonly message: string | null;
}

export type Question = YesOrNo | Choice | Form;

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

export interface Form {
  readonly kind: "ask_for";
  readonly site: CallSite | null;
  readonly text: string;
  /** A record type, with one input for each of its fields. */
  readonly type: NamedType;
}

/** How `ToolFacts` names a place where a question is asked. */
export const siteKey = (file: string, offset: number): string => `${file}:${offset}`;
