import type { BinaryOperator, Expr, Field, Index, Logical, Span } from "../../syntax/ast.ts";
import { arithmeticOf } from "../../syntax/nodes.ts";
import {
  BYTES,
  binaryKinds,
  DEC,
  ERROR,
  FLOAT,
  HTML,
  INT,
  isOnly,
  type Kinds,
  LIST,
  MAP,
  NULL,
  NUM,
  negatedKinds,
  RESPONSE,
  STR,
} from "../program/kinds.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { describeValue, mention } from "./naming.ts";
import { nearName } from "./near.ts";

export const operatorRule: Rule = (checker, node) => {
  const { typer, report } = checker;
  const refuseUnless = (operator: string, operand: Expr, allowed: Kinds, hint: string | null) => {
    const type = typer.of(operand);
    if (type.kinds !== 0 && !(type.kinds & allowed))
      report(problems.operatorMismatch(operand.at, operator, describeValue(operand, type), hint));
  };
  if (node.kind === "binary") checkBinary(checker, node.operator, node.left, node.right, node.operatorAt);
  else if (node.kind === "assign" && node.operator !== "=")
    checkBinary(checker, arithmeticOf(node.operator), node.target, node.value, node.at);
  else if (node.kind === "unary" && node.operator === "-") refuseUnless("-", node.operand, negatedKinds(~0), null);
  else if (node.kind === "for")
    refuseUnless(
      "for",
      node.source,
      LIST | STR | BYTES | MAP | NULL,
      "it walks a list, a str or a map; to count, write `0..n`",
    );
  else if (node.kind === "list" || node.kind === "map") {
    const spreads = (node.kind === "list" ? node.items : node.entries).filter((part) => part.kind === "spread");
    for (const { value } of spreads)
      refuseUnless(
        "...",
        value,
        NULL | (node.kind === "list" ? LIST : MAP),
        `in a ${node.kind}, it takes a ${node.kind} or null`,
      );
  } else if (node.kind === "index") {
    refuseUnless("[]", node.target, LIST | STR | BYTES | MAP | NULL, "only a list, a str, bytes and a map have items");
    checkPosition(checker, node);
    const { target, index } = node;
    if (index.kind === "string" && typer.of(target).stored === "row")
      checkField(checker, { target, name: index.value, nameAt: index.at });
  } else if (node.kind === "field") checkField(checker, node);
  else if (node.kind === "logical" && node.operator === "??") checkFallback(checker, node);
};

/** `total / people ?? 0` reads as if it guarded against a failure, which `??` does not stop. */
function checkFallback({ analysis, report }: Checker, { left, operatorAt }: Logical): void {
  const mayFail = left.kind === "binary" || analysis.asCall(left)?.callee.kind === "function";
  const kinds = analysis.kindsOf(left);
  if (mayFail && kinds !== 0 && !(kinds & (NULL | ERROR))) report(problems.fallbackUnused(operatorAt));
}

function canWork(operator: BinaryOperator, left: Kinds, right: Kinds): boolean {
  const both = (kinds: Kinds) => (left & kinds) !== 0 && (right & kinds) !== 0;
  if (operator === "==" || operator === "!=") return true;
  if (operator === "..") return both(INT);
  return "<=>=".includes(operator)
    ? both(STR) || both(NUM) || both(DEC | INT) || both(LIST)
    : binaryKinds(operator, left, right) !== 0;
}

function hintFor(left: Kinds, right: Kinds): string | null {
  const either = left | right;
  if (either & DEC && either & FLOAT)
    return "a dec never meets a float: write the number with an `m`, as in `0.1m`, or convert with `dec(x)`";
  if (either & STR) return "nothing is converted for you: use `int(text)` or `float(text)`";
  return either & LIST ? "to add one item, write `push(list, item)`" : null;
}

function checkBinary({ typer, report }: Checker, operator: BinaryOperator, left: Expr, right: Expr, at: Span): void {
  const [a, b] = [typer.of(left), typer.of(right)];
  if (a.kinds === 0 || b.kinds === 0) return;
  if (!canWork(operator, a.kinds, b.kinds)) {
    report(
      problems.operatorMismatch(
        at,
        operator,
        `${describeValue(left, a)} and ${describeValue(right, b)}`,
        hintFor(a.kinds, b.kinds),
      ),
    );
    return;
  }
  const isZero = (right.kind === "int" && right.value === 0n) || (right.kind === "dec" && right.digits === 0n);
  if (isZero && "/%".includes(operator) && !(a.kinds & FLOAT && right.kind === "int"))
    report(problems.divisionByZero(at));
}

function checkPosition({ typer, report }: Checker, { target, index }: Index): void {
  const [whole, position] = [typer.of(target), typer.of(index)];
  if (!(whole.kinds & (LIST | STR)) || whole.kinds & MAP || position.kinds === 0 || position.kinds & INT) return;
  report(
    problems.operatorMismatch(
      index.at,
      "[]",
      `${describeValue(index, position)} for an index of ${describeValue(target, whole)}`,
      "an index is an int",
    ),
  );
}

const MAX_LISTED_FIELDS = 100;
const RESPONSE_FIELDS = ["status", "headers", "body"];

function checkField(
  { typer, report }: Checker,
  { target, name, nameAt }: Pick<Field, "target" | "name" | "nameAt">,
): void {
  const type = typer.of(target);
  const { fields } = type;
  const kinds = type.kinds & ~NULL;
  const isSurelyRow = type.stored === "row" && kinds === MAP;
  if (kinds === 0 || name === "error" || (name === "message" && !isSurelyRow)) return;
  if (name === "len" ? kinds & (STR | BYTES | LIST | MAP | HTML) : kinds & MAP && (fields?.has(name) ?? true)) return;
  if (kinds & RESPONSE && RESPONSE_FIELDS.includes(name)) return;
  if (name === "length" && isOnly(kinds, STR | LIST | ERROR)) {
    report(problems.habitForeign(nameAt, ".length", "write `len(x)` or `x.len`"));
    return;
  }
  const isTable = fields && fields.size > MAX_LISTED_FIELDS;
  const known = kinds & MAP && !isTable ? [...(fields?.keys() ?? [])] : kinds & RESPONSE ? RESPONSE_FIELDS : [];
  const hint =
    known.length > 0
      ? `${type.stored === "row" ? "its query gives" : "its fields are"} ${known.join(", ")}`
      : kinds & MAP
        ? null
        : `to call a function on it, write \`.${name}()\``;
  report(
    problems.fieldUnknown(
      nameAt,
      name,
      kinds & MAP ? mention(target, type.stored === "row" ? "this row" : "this map") : describeValue(target, type),
      nearName(name, known),
      hint,
    ),
  );
}
