import type { FunctionNode, Node } from "../../syntax/ast.ts";
import type { Diagnostic } from "../../syntax/diagnostic.ts";
import type { KnownDatabase } from "../database/known-database.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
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

/** Where a node stands. */
export interface Surroundings {
  readonly parent: Node | null;
  /** The innermost function, route body or lambda. */
  readonly fn: FunctionNode | null;
  readonly isInComponent: boolean;
}

/** A check of one node. `checkProgram` walks the tree, and calls each rule for each node. */
export type Rule = (checker: Checker, node: Node, around: Surroundings) => void;
