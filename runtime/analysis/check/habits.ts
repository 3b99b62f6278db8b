import type { Expr, Logical } from "../../syntax/ast.ts";
import type { Diagnostic } from "../../syntax/diagnostic.ts";
import { integerCondition } from "../database/catalogue.ts";
import { holdsIntegerFlag } from "../database/row-uses.ts";
import { columnName } from "../database/rows.ts";
import { definitionOf } from "../graph/targets.ts";
import { checkBlankField } from "../guards/blank-fields.ts";
import {
  comparisonMissing,
  conditionFunction,
  conditionNumber,
  guardIneffective,
  inGuard,
} from "../guards/catalogue.ts";
import { checkCollectionTest, checkNullTest } from "../guards/conditions.ts";
import { testedElsewhere } from "../guards/flags.ts";
import { guardTests } from "../guards/guard-tests.ts";
import { isComparedNearby, isCredential, supplierOf } from "../guards/matches.ts";
import { isSurelyNumber } from "../guards/numbers.ts";
import { DEC, FN, isOnly, NULL, NUM, STR } from "../program/kinds.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { mention } from "./naming.ts";
import { describe } from "./static-type.ts";

export const habitRule: Rule = (checker, node, { parent, fn }) => {
  const { analysis, names, report } = checker;
  if (node.kind === "logical" && isBareAlternative(node)) report(comparisonMissing(node.right.at));
  else if (node.kind === "if" || node.kind === "ternary" || node.kind === "while")
    checkCondition(checker, node.condition);
  else if (node.kind === "arm" && node.guard) checkCondition(checker, node.guard);
  else if (node.kind === "unary" && node.operator === "!") {
    checkBlankField(checker, node);
    checkCondition(checker, node.operand);
  } else if (node.kind === "logical" && node.operator !== "??" && !isHarmlessDefault(node))
    checkCondition(checker, node.left);
  else if (
    node.kind === "string" &&
    node.value.includes("${") &&
    !(parent?.kind === "attribute" && parent.form !== "hole")
  ) {
    if (/(?<!\\)\$\{/.test(names.textAt(node.at))) report(problems.holeInString(node.at));
  } else if (node.kind === "binary" && ["==", "!=", ">"].includes(node.operator)) {
    const around = fn?.body ?? names.fileAt(node.at.file);
    if (around && node.operator !== ">") checkNullTest(checker, node, around);
    const isIndexOf = (side: Expr) => analysis.asCallOf(side, "index_of");
    const sides = [node.left, node.right];
    if (sides.some(isIndexOf) && sides.some((side) => side.kind === "int" && side.value === -1n))
      report(errorInGuard(checker, node, problems.indexOfMinusOne(node.at)));
  }
};

/** A test that always comes out the same is only a warning, unless a guard depends on it. */
const errorInGuard = ({ analysis }: Checker, test: Expr, warning: Diagnostic): Diagnostic =>
  guardTests(analysis).has(definitionOf(analysis, test)) ? inGuard(warning) : warning;

/** `x || ""`, `x || 0`, `x || []` and `x || {}` give what JavaScript would. */
const isHarmlessDefault = ({ operator, right }: Logical) =>
  operator === "||" &&
  ((right.kind === "string" && right.value === "") ||
    (right.kind === "int" && right.value === 0n) ||
    (right.kind === "list" && right.items.length === 0) ||
    (right.kind === "map" && right.entries.length === 0));

/** As in `role == "admin" || "owner"`, where the second text stands alone and is true. */
function isBareAlternative({ operator, left, right }: Logical): boolean {
  const compared = left.kind === "logical" && left.operator === operator ? left.right : left;
  if (compared.kind !== "binary" || compared.right.kind !== "string" || compared.right.value === "") return false;
  return operator === "||" && compared.operator === "==" && right.kind === "string" && right.value !== "";
}

/** The left side of `&&` and `||` is tested wherever they stand; the right side only in a condition. */
function checkCondition(checker: Checker, node: Expr): void {
  if (node.kind !== "logical" || node.operator === "??") checkTested(checker, node);
  else if (!isBareAlternative(node)) checkCondition(checker, node.right);
}

function checkTested(checker: Checker, node: Expr): void {
  for (const value of [node, ...testedElsewhere(checker.analysis, node)]) checkTestedValue(checker, value);
}

function checkTestedValue(checker: Checker, node: Expr): void {
  const { analysis, typer, report } = checker;
  const type = typer.of(node);
  if (holdsIntegerFlag(checker, node)) {
    report(integerCondition(node.at, columnName(node)));
    return;
  }
  if (isSurelyNumber(checker, node)) {
    report(conditionNumber(node.at, mention(node)));
    return;
  }
  if (
    type.stored === "column" &&
    type.kinds & STR &&
    isOnly(type.kinds, STR | NULL) &&
    node.kind === "field" &&
    /^(?:is|can|has)_|^admin$/.test(node.name)
  ) {
    report(
      guardIneffective(
        node.at,
        `${mention(node)} is a text column, and even "false" is true`,
        "compare it with a text, or declare the column `boolean`",
      ),
    );
    return;
  }
  checkCollectionTest(checker, node);
  if (type.kinds === FN) report(conditionFunction(node.at, mention(node)));
  if (type.kinds === 0 || !isOnly(type.kinds, STR | NUM | DEC)) return;
  const hint = 'compare it with `""`, or write `filled(text) ?? other`';
  const warning = problems.alwaysTruthy(node.at, mention(node), describe(type), hint);
  const isRequired = supplierOf(analysis, node) === "request" || isCredential(analysis, node);
  report(isRequired && !isComparedNearby(analysis, node) ? errorInGuard(checker, node, warning) : warning);
}
