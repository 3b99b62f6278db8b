import { FLOAT, type Kinds } from "../analysis/program/kinds.ts";
import { eachBoundName } from "../analysis/program/patterns.ts";
import type { Binding, Declaration } from "../analysis/resolve/names.ts";
import type { Expr, For, Name, Pattern, Stmt } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { emitIndex } from "./collections.ts";
import { emitExpression } from "./expressions.ts";
import { bareFloat, boxed, literal, numberOf, type Operand, operand } from "./operand.ts";
import { isSplitVariable, joined, readSplit, splitOf, storeSplit, tagName } from "./splits.ts";
import type { Unit } from "./unit.ts";

/** The id keeps a program's names apart from each other and from JavaScript's. */
export const variableName = ({ name, id, cell }: Binding): string =>
  cell ? `cells[${literal(cell)}]` : `${name.replace(/\W/g, "_")}_${id}`;

/**
 * The name of the counter beside an edited variable. It counts the edits since the value was last shared, and is -1
 * while the value is private.
 */
export const editCount = (binding: Binding): string => `${variableName(binding)}$`;

/** The name of the array beside a private grid. At each index it holds the row, if that row is private too. */
export const privateRows = (binding: Binding): string => `${variableName(binding)}$rows`;

export const becomingPrivate = ({ analysis }: Unit, binding: Binding): string =>
  `${editCount(binding)}=-1;${analysis.isGrid(binding) ? `${privateRows(binding)}=[];` : ""}`;

/** The JavaScript to store in a variable of these kinds. A variable that only ever holds floats stores them unboxed. */
export const storable = (body: Body, value: Operand, kinds: Kinds): string =>
  kinds === FLOAT ? (value.kinds === 0 ? "0" : numberOf(body, value)) : boxed(body, value);

export const stored = (js: string, kinds: Kinds): Operand => (kinds === FLOAT ? bareFloat(js) : operand(js, kinds));

const bindingsOf = (unit: Unit, declarations: readonly Declaration[]) => [
  ...new Set(declarations.map((declaration) => unit.names.bindingOf(declaration))),
];

/** The variables that these statements bring into their scope. */
export function variablesOf(unit: Unit, statements: readonly Stmt[]): Binding[] {
  const declarations: Declaration[] = statements.filter((statement) => statement.kind === "state");
  for (const statement of statements) {
    if (statement.kind === "let") eachBoundName(statement.pattern, 0, (name) => declarations.push(name));
  }
  // A `let` that reuses the name of a parameter or a function assigns to it, and declares nothing.
  const own = new Set<unknown>(declarations);
  return bindingsOf(unit, declarations).filter((binding) => own.has(binding.declaration) && !binding.cell);
}

export function declarationOf(unit: Unit, bindings: readonly Binding[]): string {
  const names = bindings.flatMap((binding) => [
    variableName(binding),
    ...(unit.analysis.isEdited(binding) ? [`${editCount(binding)}=0`] : []),
    ...(unit.analysis.isGrid(binding) ? [privateRows(binding)] : []),
    ...(isSplitVariable(unit, binding) ? [tagName(binding)] : []),
  ]);
  return names.length > 0 ? `let ${names};` : "";
}

export function declareVariables(body: Body, bindings: readonly Binding[]): void {
  if (bindings.length > 0) body.line(declarationOf(body.unit, bindings));
}

export function patternVariables(unit: Unit, patterns: readonly Pattern[]): Binding[] {
  const declarations: Declaration[] = [];
  for (const pattern of patterns) eachBoundName(pattern, 0, (name) => declarations.push(name));
  return bindingsOf(unit, declarations);
}

export function declarePatternVariables(body: Body, pattern: Pattern): void {
  declareVariables(body, patternVariables(body.unit, [pattern]));
}

export function bindVariable(body: Body, declaration: Declaration, value: Operand): void {
  store(body, body.unit.names.bindingOf(declaration), value);
}

export function store(body: Body, binding: Binding, value: Operand): void {
  const { analysis, overrides } = body.unit;
  if (overrides?.store(body, binding, value)) return;
  if (isSplitVariable(body.unit, binding)) storeSplit(body, binding, splitOf(body, value));
  else body.line(`${variableName(binding)}=${storable(body, value, analysis.variableKinds(binding))};`);
  if (analysis.isEdited(binding)) body.line(`${editCount(binding)}=0;`);
}

/**
 * After `let xs = for ...`, only `xs` refers to the new list, so it starts out private. So do rows made by a nested
 * `for`.
 */
export function markPrivate(body: Body, declaration: Declaration, made: For): void {
  const binding = body.unit.names.bindingOf(declaration);
  if (body.unit.analysis.isEdited(binding)) body.line(becomingPrivate(body.unit, binding));
  if (body.unit.analysis.isGrid(binding) && made.body.kind === "for")
    body.line(`${privateRows(binding)}=${variableName(binding)}.slice();`);
}

export function checkIsSet(body: Body, use: Name, binding: Binding): void {
  if (!body.unit.names.mayBeUnset(use)) return;
  const failure = body.call("fail", literal(`\`${use.name}\` is used before its \`let\` has run`));
  body.line(`if(${variableName(binding)}===undefined)${body.at(use.at, failure)};`);
}

/**
 * Emits a read whose result may be kept, so the value stops being private. `field` is given if only that field is read.
 */
export function readVariable(body: Body, use: Name, binding: Binding, field?: string): Operand {
  const { analysis, overrides } = body.unit;
  checkIsSet(body, use, binding);
  const overridden = overrides?.read(body, binding);
  if (overridden) return overridden;
  if (isSplitVariable(body.unit, binding)) return joined(body, readSplit(body, binding));
  if (analysis.isLive(binding)) body.line(`c.follow?.(${literal(`var:${binding.name}${field ? `.${field}` : ""}`)});`);
  if (analysis.isEdited(binding)) body.line(`${editCount(binding)}=0;`);
  // Copy it, since the rest of the expression may assign the variable.
  const js = binding.reassigned ? body.hold(variableName(binding)).js : variableName(binding);
  return stored(js, analysis.variableKinds(binding));
}

/**
 * Emits a read for an operation that keeps no reference, such as `len(xs)`, so the value stays private. `before` lists
 * what is evaluated between the read and the operation. `givesItem` says that the operation hands out an item: if that
 * is a row of a grid, the grid stops being private.
 */
export function emitBorrowed(body: Body, node: Expr, before: readonly Expr[], givesItem = true): Operand {
  const { analysis } = body.unit;
  const grid = node.kind === "index" ? analysis.variableOf(node.target) : null;
  if (node.kind === "index" && grid && analysis.isGrid(grid) && analysis.leavesAlone([node.index, ...before], grid)) {
    return emitIndex(body, emitBorrowed(body, node.target, [], false), emitExpression(body, node.index), node.index.at);
  }
  const binding = analysis.variableOf(node);
  const isKept = binding && analysis.isEdited(binding) && !(givesItem && analysis.isGrid(binding));
  if (!isKept || !analysis.leavesAlone(before, binding)) return emitExpression(body, node);
  checkIsSet(body, node as Name, binding);
  return operand(variableName(binding), analysis.variableKinds(binding));
}
