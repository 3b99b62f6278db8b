import type { Span } from "./ast.ts";

export type Level = "error" | "warning";

/** One finding about a program: what is wrong, and what to write instead. */
export interface Diagnostic {
  /** Stable, and the anchor of its entry in the diagnostics guide. */
  code: string;
  level: Level;
  at: Span;
  message: string;
  hint: string | null;
}

export type Report = (diagnostic: Diagnostic) => void;

export interface Wording {
  message: string;
  hint?: string | null;
}

/** A catalogue entry: called with a place and the particulars, it gives the diagnostic. */
export interface DiagnosticKind<Args extends unknown[] = never> {
  (at: Span, ...args: Args): Diagnostic;
  code: string;
  level: Level;
}

const define =
  (level: Level) =>
  <Args extends unknown[]>(code: string, word: (...args: Args) => Wording): DiagnosticKind<Args> => {
    const make = (at: Span, ...args: Args): Diagnostic => {
      const { message, hint = null } = word(...args);
      return { code, level, at, message, hint };
    };
    return Object.assign(make, { code, level });
  };

export const defineError = define("error");
export const defineWarning = define("warning");

export const isError = (diagnostic: Diagnostic): boolean => diagnostic.level === "error";

/** V8 and JavaScriptCore throw a `RangeError`; QuickJS and Firefox throw an `InternalError`. */
export const isStackOverflow = (thrown: unknown): boolean =>
  thrown instanceof Error && /call stack|stack overflow|too much recursion/i.test(thrown.message);
