import type { InspectModule } from "../../context/host-modules.ts";
import type { Diagnostic } from "../../syntax/diagnostic.ts";
import { checkComponents } from "../components/check.ts";
import { checkAgainstSchema } from "../database/check.ts";
import { checkClockColumns } from "../database/clock-columns.ts";
import { loneTransactionRule } from "../database/lone-transactions.ts";
import { inferToolResults } from "../database/tool-results.ts";
import { checkTextFlow } from "../flow/check.ts";
import { checkAccountKeysSent, checkRowsSent } from "../flow/whole-rows.ts";
import { checkEarlyReturns, checkMiddleware, checkServerFns } from "../guards/check.ts";
import { checkTestedUpdates, checkTransactionWrites } from "../guards/conditional-updates.ts";
import { checkFieldsHiddenInPage, hiddenElementRule } from "../guards/hidden-in-page.ts";
import { checkIdentityArguments, identityRule } from "../guards/identities.ts";
import { ignoredCheckRule } from "../guards/ignored-checks.ts";
import { impossibleTestRule } from "../guards/impossible-tests.ts";
import { missingValueRule } from "../guards/missing-values.ts";
import { misspeltNameRule } from "../guards/misspelt-names.ts";
import { checkOpenTools } from "../guards/open-tools.ts";
import { ownerFilterRule } from "../guards/owner-filters.ts";
import { checkStrayRoutes } from "../guards/stray-routes.ts";
import { checkTableKeys } from "../guards/table-keys.ts";
import { uncheckedLimitRule } from "../guards/unchecked-limits.ts";
import { checkUnsentRefusals } from "../guards/unsent-refusals.ts";
import { checkWordedRefusals } from "../guards/worded-refusals.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { walkParts } from "../program/survey.ts";
import { checkPlaces, surpriseRule } from "../surprises/check.ts";
import { checkTools } from "../tools/check.ts";
import { callRule } from "./calls.ts";
import type { Checker, Rule } from "./checker.ts";
import { controlFlowRule } from "./control-flow.ts";
import { checkUniqueNames, declarationRule } from "./declarations.ts";
import { checkEffects } from "./effects.ts";
import { habitRule } from "./habits.ts";
import { checkJavaScriptImports } from "./javascript.ts";
import { markupRule } from "./markup.ts";
import { nameRule } from "./names.ts";
import { operatorRule } from "./operators.ts";
import { patternRule } from "./patterns.ts";
import { checkPrematureCalls } from "./premature.ts";
import { resultRule } from "./results.ts";
import { checkRoutes, requestRule } from "./routes.ts";
import type { Typer } from "./typer.ts";

const RULES: readonly Rule[] = [
  nameRule,
  declarationRule,
  callRule,
  operatorRule,
  resultRule,
  patternRule,
  controlFlowRule,
  habitRule,
  ignoredCheckRule,
  misspeltNameRule,
  impossibleTestRule,
  missingValueRule,
  uncheckedLimitRule,
  identityRule,
  ownerFilterRule,
  hiddenElementRule,
  loneTransactionRule,
  markupRule,
  requestRule,
  surpriseRule,
];

/** The checks that need a view of the whole program. */
const PASSES: readonly ((checker: Checker) => void)[] = [
  checkUniqueNames,
  checkPrematureCalls,
  checkEffects,
  checkTextFlow,
  checkAgainstSchema,
  checkRowsSent,
  checkAccountKeysSent,
  inferToolResults,
  checkRoutes,
  checkPlaces,
  checkServerFns,
  checkOpenTools,
  checkStrayRoutes,
  checkIdentityArguments,
  checkTestedUpdates,
  checkClockColumns,
  checkTableKeys,
  checkTransactionWrites,
  checkFieldsHiddenInPage,
  checkMiddleware,
  checkEarlyReturns,
  checkWordedRefusals,
  checkUnsentRefusals,
  checkTools,
  ({ analysis, report }) => checkComponents(analysis, report),
];

/** Every finding, syntax errors included, by file and then by place. */
export function checkProgram(typer: Typer, inspectModule?: InspectModule): Diagnostic[] {
  const { analysis, database } = typer;
  const { names } = analysis;
  const found: Diagnostic[] = [];
  const checker: Checker = {
    analysis,
    names,
    typer,
    database,
    report: (diagnostic) => found.push(diagnostic),
  };
  for (const file of names.files) {
    walkParts(analysis, file, (node, around) => {
      for (const rule of RULES) rule(checker, node, around);
    });
  }
  for (const pass of PASSES) pass(checker);
  if (inspectModule) checkJavaScriptImports(checker, inspectModule);

  const syntax = names.loaded.diagnostics;
  const brokenLines = new Set(syntax.map(({ at }) => `${at.file}:${at.line}`));
  // The gaps that syntax errors leave in the tree would make warnings untrue.
  const sound = found.filter(
    ({ at, level }) => syntax.length === 0 || (level === "error" && !brokenLines.has(`${at.file}:${at.line}`)),
  );
  const distinct = new Map([...syntax, ...sound].map((one) => [`${one.at.file}:${one.at.start} ${one.message}`, one]));
  const order = new Map(names.files.map(({ path }, index) => [path, index]));
  return [...distinct.values()].sort(
    ({ at: a }, { at: b }) => (order.get(a.file) ?? 0) - (order.get(b.file) ?? 0) || a.start - b.start,
  );
}

/** The checks that run under `--no-check` too, since a program that fails them cannot be compiled. */
export function checkWhatRunningNeeds(analysis: ProgramAnalysis): Diagnostic[] {
  const found = [...analysis.names.loaded.diagnostics];
  checkComponents(analysis, (diagnostic) => found.push(diagnostic), true);
  return found;
}
