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
  /** A reader wrote or changed it, so it just runs: it need not fail as its mode says, print, or have a scenario. */
  readonly isEdited?: boolean;
}

export interface Outcome {
  /** What was printed, exchanged and logged, in order, with no line break at its end. */
  readonly output: string;
  /** Why the example is broken; null when it did what its mode promises. */
  readonly problem: string | null;
}

export const MAIN_FILE = "main.qwe";

/** The file names that messages use for an example's setup and its scenario. */
export const SETUP = "setup";
export const SCENARIO = "scenario";

/** As deep as a browser's worker can go. */
export const EXAMPLE_CALL_DEPTH = 300;

/** What the example's folder holds at its start. */
export const exampleFiles = ({ source, files }: Example): [path: string, text: string][] => [
  [MAIN_FILE, source],
  ...Object.entries(files),
];

/** Joins the lines into an output block. A control character is shown by its symbol, such as ␍. */
export const outputOf = (lines: readonly string[]): string =>
  lines
    .join("\n")
    .replace(/[\0-\x08\x0b-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)))
    .replace(/\p{Cs}/gu, "\uFFFD");
