import type { Node } from "../../syntax/ast.ts";
import type { Diagnostic } from "../../syntax/diagnostic.ts";
import { Failure } from "../../values/failure.ts";
import type { KnownDatabase } from "../database/known-database.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import type { Surroundings } from "../program/survey.ts";
import type { Names } from "../resolve/names.ts";
import type { Typer } from "./typer.ts";

/** What every rule is given. */
export interface Checker {
  readonly analysis: ProgramAnalysis;
  readonly names: Names;
  readonly typer: Typer;
  readonly database: KnownDatabase;
  report(diagnostic: Diagnostic): void;
}

/** A check of one node. `checkProgram` walks the tree, and calls each rule for each node. */
export type Rule = (checker: Checker, node: Node, around: Surroundings) => void;

/** Makes a test that the program would make as it runs. Gives the message that it would fail with, or null. */
export function failureOf(test: () => unknown): string | null {
  try {
    test();
    return null;
  } catch (thrown) {
    if (thrown instanceof Failure) return thrown.message;
    throw thrown;
  }
}
