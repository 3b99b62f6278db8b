// A component runs in the visitor's browser, so all of its data is in the page, whatever it shows:
//
//   {is_admin && person.salary}      // everyone can read the salary in the page's source
//
// The same holds for what any markup hides with an attribute, as `<td hidden={!is_admin}>{person.salary}</td>` does.

import type { Attribute, Expr, Node } from "../../syntax/ast.ts";
import { isWithin, walk } from "../../syntax/walk.ts";
import type { Checker, Rule } from "../check/checker.ts";
import { filterArguments } from "../database/clauses.ts";
import { Flow } from "../flow/flow.ts";
import { part } from "../flow/parts.ts";
import { isComponent } from "../graph/graph.ts";
import { literalText } from "../graph/literal-text.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { findOwn } from "../program/exits.ts";
import { carrierOf, parentsOf } from "../program/parents.ts";
import { bodyChecksOf, type Condition, roleChecksOf } from "./body-checks.ts";
import { fieldHiddenInPage } from "./catalogue.ts";
import { guardTests } from "./guard-tests.ts";
import { asksForRole } from "./roles.ts";
import { accessToServerFns } from "./server-fns.ts";
import { strangersOf } from "./strangers.ts";

/** The tests that keep a stranger from seeing the code under a condition. */
function barriersOf(analysis: ProgramAnalysis, condition: Condition | null | undefined): Expr[] {
  if (!condition) return [];
  const isBarrier = strangersOf(analysis).outcomeOf(condition.test) === !condition.holds;
  return [...(isBarrier ? [condition.test] : []), ...barriersOf(analysis, condition.outer)];
}

/** As `card.owner == user.id` is, where `user` is the visitor, and a prop such as `is_owner`. */
function isOwnerTest(analysis: ProgramAnalysis, test: Expr): boolean {
  if (test.kind === "name") return test.name === "is_owner";
  if (test.kind !== "binary" || (test.operator !== "==" && test.operator !== "!=")) return false;
  const hasLiteral = [test.left, test.right].some(({ kind }) => kind !== "field" && kind !== "name");
  return !hasLiteral && strangersOf(analysis).dependsOnVisitor(test);
}

/** As in `(!row.hidden || is_admin) && row.body`, where the role sees more rows than the rest do. */
function widensForRole(analysis: ProgramAnalysis, condition: Condition | null | undefined): boolean {
  if (!condition) return false;
  const { test, holds, outer } = condition;
  const isEither = holds && test.kind === "logical" && test.operator === "||";
  return (isEither && asksForRole(analysis, test)) || widensForRole(analysis, outer);
}

/** If some query is told the visitor's role, the server may have left those rows out already. */
const queriesByRole = (analysis: ProgramAnalysis): boolean =>
  filterArguments(analysis).some((value) => asksForRole(analysis, value));

const HIDING_STYLE = /^(?:hidden|hide|d-none)$|display:\s*none/;

function hidesByRole(analysis: ProgramAnalysis, { name, value }: Attribute): boolean {
  if (name === "hidden" || name === "class:hidden") return asksForRole(analysis, value);
  const hides = (node: Expr | null) => node?.kind === "string" && HIDING_STYLE.test(node.value);
  const decidingTest = (node: Node): Expr | false => {
    if (node.kind === "entry") return HIDING_STYLE.test(node.key) && node.value;
    if (node.kind === "logical") return hides(node.right) && node.left;
    return node.kind === "ternary" && hides(node.whenTrue) !== hides(node.whenFalse) && node.condition;
  };
  const tests = name === "class" || name === "style" ? findOwn(value, () => true).map(decidingTest) : [];
  return tests.some((test) => test && asksForRole(analysis, test));
}

export const hiddenElementRule: Rule = ({ analysis, names, typer, report }, node, { fn }) => {
  if (node.kind !== "element" || node.view || !fn) return;
  if (!node.attributes.some((one) => one.kind === "attribute" && hidesByRole(analysis, one))) return;
  const holesIn = (root: Node) => findOwn(root, (one) => one.kind === "element").flatMap(({ children }) => children);
  const shownToAll = holesIn(fn.body).flatMap((hole) => (isWithin(hole, node) ? [] : names.textAt(hole.at)));
  for (const read of holesIn(node))
    if (read.kind === "field" && typer.of(read).stored === "column" && !shownToAll.includes(names.textAt(read.at)))
      report(fieldHiddenInPage(read.at, read.name));
};

export function checkFieldsHiddenInPage({ analysis, typer, report }: Checker): void {
  const components = analysis.facts.views.filter(isComponent);
  if (components.length === 0 || !analysis.facts.usesDatabase || !analysis.facts.intrinsics.has("session")) return;
  const { conditions } = bodyChecksOf(analysis);
  const reads: (Expr & { kind: "field" })[] = [];
  for (const view of analysis.facts.views) walk(view, (node) => void (node.kind === "field" && reads.push(node)));
  const isForRole = (read: Node) =>
    barriersOf(analysis, conditions.get(read)).some((test) => asksForRole(analysis, test));
  const mayFilterRows = queriesByRole(analysis);
  const isForOwner = (read: Node) =>
    (!mayFilterRows && widensForRole(analysis, conditions.get(read))) ||
    barriersOf(analysis, conditions.get(read)).some((test) => isOwnerTest(analysis, test));
  const hidden = new Set(reads.filter((read) => isForRole(read) || isForOwner(read)));
  const readByAll = new Set(reads.filter((read) => !hidden.has(read)).map(({ name }) => name));
  const isShown = (read: Node) => parentsOf(analysis).get(carrierOf(analysis, read))?.kind === "element";
  let flow: Flow | undefined;
  const guardedLoaders = [...accessToServerFns(analysis).keys()].filter((fn) => roleChecksOf(analysis).refusesIn(fn));
  const isStored = (read: Expr) => {
    flow ??= new Flow(analysis, typer);
    const origin = flow.originOf([part(read)], "markup");
    // What a server fn gives only to the role is in no one else's page.
    if (origin && guardedLoaders.some((fn) => isWithin(origin, fn))) return false;
    return typer.of(read).stored || origin?.name.startsWith("db.");
  };
  for (const read of hidden) {
    const isInComponent = components.some((component) => isWithin(read, component));
    if (readByAll.has(read.name) || read.name === "id" || !isInComponent || !isShown(read) || !isStored(read)) continue;
    // Rows that were chosen for this visitor are their own, but may still have columns that only the staff should see.
    if (
      !strangersOf(analysis).dependsOnVisitor(read.target) ||
      (isForRole(read) && !mayFilterRows && !mayBeLeftOut(analysis, read.name))
    )
      report(fieldHiddenInPage(read.at, read.name));
  }
}

/** Whether the server's code makes the field itself or takes it out, or chooses among values by role. */
function mayBeLeftOut(analysis: ProgramAnalysis, field: string): boolean {
  const { views } = analysis.facts;
  const makesField = new RegExp(`^${field}$|\\bas\\s+${field}\\b`, "i");
  return [...parentsOf(analysis).keys()].some((node) => {
    if (node.kind === "entry") return node.key === field;
    if (node.kind === "string" || node.kind === "template") return makesField.test(literalText(analysis, node) ?? "");
    if (node.kind !== "if" && node.kind !== "ternary") return false;
    const isOnServer = !views.some((view) => isWithin(node, view));
    return isOnServer && !guardTests(analysis).has(node.condition) && asksForRole(analysis, node.condition);
  });
}
