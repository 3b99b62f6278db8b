// Emits a component's body for the browser. The body runs once, and registers the closures that run again when state
// changes.

import { evaluates, pageReaders } from "../../analysis/components/evaluation.ts";
import { statementsOf } from "../../analysis/components/pages.ts";
import { type LiveCall, liveCallOf } from "../../analysis/components/special-calls.ts";
import { isCall } from "../../analysis/program/calls.ts";
import { containsNode } from "../../analysis/program/contents.ts";
import { isExpression, mayReturnEarly } from "../../analysis/program/exits.ts";
import type { Binding } from "../../analysis/resolve/names.ts";
import type { Expr, FunctionNode, Let, Node, Param, State, Stmt } from "../../syntax/ast.ts";
import { isNamedFunction } from "../../syntax/nodes.ts";
import type { Body } from "../body.ts";
import { emitBoxed, emitExpression } from "../expressions.ts";
import { declareFunction } from "../functions.ts";
import { literal, operand } from "../operand.ts";
import { emitPatternOrFail } from "../patterns.ts";
import { emitUnused } from "../statements.ts";
import { checkType } from "../type-tests.ts";
import { patternVariables, variableName, variablesOf } from "../variables.ts";
import type { BrowserUnit } from "./browser-unit.ts";
import { emitShown, leaveWith, thunk } from "./thunks.ts";

/** The name of the component's `Instance` in emitted code. */
export const INSTANCE = "I";

export class ComponentWriter {
  private states = 0;
  /**
   * Reactive variables that a later `let` declares again. A closure from before that `let` must go on reading the old
   * one.
   */
  private readonly redeclared: Binding[] = [];

  constructor(
    private readonly unit: BrowserUnit,
    private readonly fn: FunctionNode,
  ) {}

  /** Gives the JavaScript for the `body` of a `Definition` in browser/dom/component.ts. */
  write(): string {
    const { unit, fn } = this;
    const statements = statementsOf(fn);
    const props = fn.params.map((param) => unit.names.bindingOf(param));
    const variables = [...new Set([...props, ...variablesOf(unit, statements)])];
    const functions = statements.filter(isNamedFunction);
    for (const binding of [...variables, ...functions.map((one) => unit.names.bindingOf(one))])
      unit.instanceVariables.add(binding);
    this.findCells(props, statements);
    const code = [
      ...functions.map((inner) => declareFunction(unit, inner)),
      ...fn.params.map(
        (param, index) => `${variableName(props[index])}=${INSTANCE}.prop(${index},${this.accept(param)});`,
      ),
      this.statements(statements),
    ];
    const names = [...variables.map(variableName), ...unit.keptNames];
    return `(c,${INSTANCE})=>{${declared(names)}${code.join("\n")}}`;
  }

  private findCells(props: readonly Binding[], statements: readonly Stmt[]): void {
    const { unit } = this;
    const declared = new Set(props);
    for (const binding of props) unit.cells.add(binding);
    for (const statement of statements) {
      if (statement.kind === "state") unit.cells.add(unit.names.bindingOf(statement));
      if (statement.kind !== "let") continue;
      const bindings = patternVariables(unit, [statement.pattern]);
      const again = bindings.filter((binding) => declared.has(binding));
      const mayChange = (node: Node) =>
        node.kind === "name" ? unit.isCell(unit.analysis.bindingOf(node)) : isCall(node) || node.kind === "element";
      const isCell = again.length > 0 || containsNode(unit.analysis, statement, mayChange) || mayReturnEarly(statement);
      this.redeclared.push(...again);
      for (const binding of bindings) {
        declared.add(binding);
        if (isCell) unit.cells.add(binding);
      }
    }
  }

  private code(node: Node, write: (body: Body) => void, draws = false, parameters?: string[]): string {
    const code = thunk(this.unit, node, write, { draws, parameters });
    const names = [...new Set(this.redeclared)].map(variableName);
    return names.length > 0 ? `((${names})=>${code})(${names})` : code;
  }

  /** Gives the function that fills in a prop's default and checks its type. */
  private accept(param: Param): string {
    const { fallback, type, name } = param;
    const write = (body: Body) => {
      if (fallback) body.block("if(given===undefined)", () => body.line(`given=${emitBoxed(body, fallback)};`));
      if (type) checkType(body, operand("given"), type, `\`${this.fn.name}\`: the parameter \`${name}\``, param.at);
      leaveWith(body, "given");
    };
    return fallback || type ? this.code(param, write, true, ["given"]) : "(c,given)=>given";
  }

  /** Emits the statements, followed by a `return` of what the component shows. */
  private statements(statements: readonly Stmt[]): string {
    const { unit } = this;
    const lines: string[] = [];
    for (const [index, statement] of statements.entries()) {
      const expression = isExpression(statement) ? statement : null;
      if (expression && index === statements.length - 1) {
        const shown = this.code(expression, (body) => leaveWith(body, emitShown(unit, body, expression)), true);
        return [...lines, `return ${unit.library("lazy")}(${shown})`].join("\n");
      }
      if ((expression || statement.kind === "let") && mayReturnEarly(statement)) {
        return [...lines, this.guard(expression ?? (statement as Let), statements.slice(index + 1))].join("\n");
      }
      if (statement.kind === "state") lines.push(this.state(statement));
      if (statement.kind === "let") lines.push(this.let(statement));
      if (!expression) continue;
      const code = this.code(expression, (body) => emitUnused(body, expression));
      lines.push(expression.kind === "assign" ? `(${code})(c);` : `${INSTANCE}.statement(${code});`);
    }
    return [...lines, "return null"].join("\n");
  }

  private state(node: State): string {
    const { unit } = this;
    const variable = variableName(unit.names.bindingOf(node));
    const live = liveCallOf(unit.analysis, node.value);
    const index = this.states;
    this.states += live ? 2 : 1;
    if (live) return `${variable}=${unit.library("liveState")}(${INSTANCE},${index},${this.liveArguments(live)});`;
    const initial = this.code(node.value, (body) => leaveWith(body, emitBoxed(body, node.value)));
    const readsPage = evaluates(unit.analysis, node.value, pageReaders(unit.analysis));
    return `${variable}=${INSTANCE}.state(${index},${initial},${readsPage});`;
  }

  private liveArguments({ node, loader, spacing, args }: LiveCall): string {
    const spacingMs =
      spacing === null || typeof spacing === "number"
        ? spacing
        : `(${this.code(spacing, (body) => leaveWith(body, emitBoxed(body, spacing)))})(c)`;
    const values = this.code(node, (body) => leaveWith(body, `[${args.map((arg) => emitBoxed(body, arg))}]`));
    return `${literal(loader?.name ?? "")},${spacingMs},${values}`;
  }

  /** Emits a `let`, and gives JavaScript for an array of the values that its pattern binds. */
  private bound(body: Body, node: Let): string {
    const value = emitExpression(body, node.value);
    return `[${this.unit.collect(body, this.variablesOf(node), () => emitPatternOrFail(body, node.pattern, value, "let"))}]`;
  }

  private variablesOf(node: Let): Binding[] {
    return patternVariables(this.unit, [node.pattern]);
  }

  /** Declares each variable of the `let` as a cell derived from `list`, the cell that holds the array from `bound`. */
  private unpack(node: Let, list: string): string {
    const cell = (index: number) => `${INSTANCE}.derive(()=>${list}.get()[${index}])`;
    return this.variablesOf(node)
      .map((binding, index) => `${variableName(binding)}=${cell(index)};`)
      .join("");
  }

  private let(node: Let): string {
    const { unit } = this;
    const bindings = this.variablesOf(node);
    if (!bindings.some((binding) => unit.isCell(binding))) {
      const code = this.code(node, (body) =>
        emitPatternOrFail(body, node.pattern, emitExpression(body, node.value), "let"),
      );
      // `let _ = save()` binds nothing, so it is run as a statement, for its effect.
      return bindings.length > 0 ? `(${code})(c);` : `${INSTANCE}.statement(${code});`;
    }
    if (node.pattern.kind === "namePattern") {
      const value = this.code(node, (body) => leaveWith(body, emitBoxed(body, node.value)), true);
      return `${variableName(bindings[0])}=${INSTANCE}.derive(${value});`;
    }
    const list = unit.freshName("t");
    const values = this.code(node, (body) => leaveWith(body, this.bound(body, node)), true);
    return `const ${list}=${INSTANCE}.derive(${values});${this.unpack(node, list)}`;
  }

  /** Emits a statement that may return early, and the `rest`, which runs only while that statement does not return. */
  private guard(node: Expr | Let, rest: readonly Stmt[]): string {
    const { unit } = this;
    const write = (body: Body) => {
      if (node.kind !== "let") emitUnused(body, node);
      leaveWith(body, `${unit.library("passed")}(${node.kind === "let" ? this.bound(body, node) : ""})`);
    };
    const list = unit.freshName("t");
    const statement = this.code(node, write, true);
    const keptBefore = unit.keptNames.length;
    const code = `${node.kind === "let" ? this.unpack(node, list) : ""}${this.statements(rest)}`;
    // What follows an early `return` runs again each time the condition lets it, so each run needs its own cached
    // closures.
    const remainder = declared(unit.keptNames.splice(keptBefore)) + code;
    return `return ${unit.library("guard")}(${INSTANCE},${statement},(c,${INSTANCE},${list})=>{${remainder}})`;
  }
}

const declared = (names: readonly string[]) => (names.length > 0 ? `let ${names};` : "");
