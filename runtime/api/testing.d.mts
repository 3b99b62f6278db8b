// The types of `import ... from "quillo/testing"`. The package ships this file as it is, and testing.ts is checked against it.

/** Each means what the option of `quillo test` does. */
export interface TestOptions {
  filter?: string;
  verbose?: boolean;
  postgres?: string;
}

export interface TestResult {
  passed: number;
  failed: number;
  /** What `quillo test` would print. */
  report: string;
}

/** Runs the tests of a main file, a folder or one file of tests. Rejects with a ProgramError if there are none. */
export function runTests(path: string, options?: TestOptions): Promise<TestResult>;

export interface Example {
  /** The text of main.qwe. */
  source: string;
  /** The other files, by path. */
  files?: Readonly<Record<string, string>>;
  /** Quillo code that uses the program through `visitor()` and `ai_client()`. */
  scenario?: string;
}

export interface Outcome {
  /** What was printed, exchanged and logged, in order. */
  output: string;
  /** Why it did not run to its end; null if it did. */
  problem: string | null;
}

/** Runs a program given as text in a temporary folder, with a fixed clock and no network, as the manual's examples are run. */
export function runExample(example: Example): Promise<Outcome>;
