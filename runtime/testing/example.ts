/** A program on a page, with all that it needs to run. Plain JSON data. */
export interface Example {
  /** "error": it must fail as it runs. "check": the checker must report on it. */
  readonly mode: "run" | "error" | "check";
  /** The text of main.qwe. */
  readonly source: string;
  /** Runs first, in the main file's scope. */
  readonly setup: string | null;
  /** The other files, by path. */
  readonly files: Readonly<Record<string, string>>;
  /** Uses the program as visitors and AI clients would. */
  readonly scenario: string | null;
}

export interface Outcome {
  /** What was printed, exchanged and logged, in order, with no line break at its end. */
  readonly output: string;
  /** Why the example is broken; null when it did what its mode promises. */
  readonly problem: string | null;
}
