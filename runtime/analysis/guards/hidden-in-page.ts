// A component runs in the visitor's browser, so all of its data is in the page, whatever it shows:
//
//   {is_admin && person.salary}      // everyone can read the salary in the page's source

import type { Expr, Node } from "../../syntax/ast.ts";
import { isWithin, walk } from "../../syntax/walk.ts";
import type { Checker } from "../check/checker.ts";
import { isComponent } from "../graph/graph.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { carrierOf, parentsOf } from "../program/parents.ts";
import { BodyChecks, type Condition } from "./body-checks.ts";
import { fieldHiddenInPage } from "./catalogue.ts";
import { asksForRole } from "./roles.ts";
import { strangersOf } from "./strangers.ts";

/** Whether the markup is only for a role, or for the one whose row it is. */
function isForFew(analysis: ProgramAnalysis, condition: Condition | null | undefined): boolean {
  if (!condition) return false;
  const { test, outer } = condition;
  const comparesFields =
    test.kind === "binary" && [test.left, test.right].every(({ kind }) => kind === "field" || kind === "name");
  const isOwnerTest = comparesFields && /^[=!]=$/.test(test.operator) && strangersOf(analysis).dependsOnVisitor(test);
  return isOwnerTest || asksForRole(analysis, test) || isForFew(analysis, outer);
}

export function checkFieldsHiddenInPage({ analysis, report }: Checker): void {
  const components = analysis.facts.views.filter(isComponent);
  if (components.length === 0 || !analysis.facts.usesDatabase || !analysis.facts.intrinsics.has("session")) return;
  const { conditions } = new BodyChecks(analysis, "all");
  const reads: (Expr & { kind: "field" })[] = [];
  for (const view of analysis.facts.views) walk(view, (node) => void (node.kind === "field" && reads.push(node)));
  const hidden = new Set(reads.filter((read) => isForFew(analysis, conditions.get(read))));
  const readByAll = new Set(reads.filter((read) => !hidden.has(read)).map(({ name }) => name));
  const isShown = (read: Node) => parentsOf(analysis).get(carrierOf(analysis, read))?.kind === "element";
  for (const read of hidden) {
    const isInComponent = components.some((component) => isWithin(read, component));
    if (readByAll.has(read.name) || read.name === "id" || !isInComponent || !isShown(read)) continue;
    // Data that was chosen for this visitor may be empty where they are not to see it.
    if (!strangersOf(analysis).dependsOnVisitor(read.target)) report(fieldHiddenInPage(read.at, read.name));
  }
}
