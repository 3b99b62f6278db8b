import { ERROR, LIST, RESPONSE } from "../analysis/program/kinds.ts";
import type { Binding } from "../analysis/resolve/names.ts";
import type { Builtin } from "../builtins/declare.ts";
import type { Expr, Let, Stmt } from "../syntax/ast.ts";
import { isNamedFunction } from "../syntax/nodes.ts";
import type { Body } from "./body.ts";
import { emitStateValue } from "./components/server.ts";
import { emitBranches, emitRounds, type Leaf } from "./control.ts";
import { emitExpression } from "./expressions.ts";
import { declareFunction } from "./functions.ts";
import { emitPatternOrFail } from "./patterns.ts";
import { emitSplit, isSplitVariable, storeSplit } from "./splits.ts";
import { bindVariable, declareVariables, markPrivate, variablesOf } from "./variables.ts";

/** A scope's variables and functions exist from its start. */
export function emitScope(body: Body, statements: readonly Stmt[], write: () => void): void {
  declareVariables(body, variablesOf(body.unit, statements));
  for (const fn of statements.filter(isNamedFunction)) body.line(declareFunction(body.unit, fn));
  write();
}

/** The last statement's value goes to `leaf`. */
export function emitStatements(body: Body, statements: readonly Stmt[], leaf: Leaf): void {
  statements.forEach((statement, index) => {
    const isLast = index === statements.length - 1;
    // A block of its own lets V8 use the statement's registers again.
    body.block("", () => {
      const value = emitDeclaration(body, statement);
      if (isLast) emitBranches(body, value, leaf);
      else if (value) emitUnused(body, value);
    });
  });
  if (statements.length === 0) leaf(null);
}

/** In a page, `let saved = save(note)` with `saved` never read would go on to say "Saved" after a refusal. */
function hidesServerError({ unit }: Body, { name, references }: Binding, value: Expr): boolean {
  if (!unit.isForBrowser || references.length > 0 || name.startsWith("_")) return false;
  const callee = unit.analysis.asCall(value)?.callee;
  return callee?.kind === "function" && callee.fn.server;
}

function emitLet(body: Body, { pattern, value }: Let): void {
  const binding = pattern.kind === "namePattern" ? body.unit.names.bindingOf(pattern) : null;
  if (binding && isSplitVariable(body.unit, binding)) storeSplit(body, binding, emitSplit(body, value));
  else if (binding && hidesServerError(body, binding, value)) emitUnused(body, value);
  else emitPatternOrFail(body, pattern, emitExpression(body, value), "let");
  if (pattern.kind === "namePattern" && value.kind === "for") markPrivate(body, pattern, value);
}

/** Gives the statement back if it is an expression. */
function emitDeclaration(body: Body, node: Stmt): Expr | null {
  switch (node.kind) {
    case "let":
      emitLet(body, node);
      return null;
    case "state":
      bindVariable(body, node, emitStateValue(body, node));
      return null;
    case "use": {
      if (node.isJavaScript) {
        for (const taken of node.taken ?? []) {
          const code = body.unit.builtin(body.unit.names.imported.get(taken) as Builtin);
          body.run(body.at(taken.at, `${code}.require(c)`));
        }
        return null;
      }
      const file = body.unit.names.fileOf(node);
      if (file) body.await(body.at(node.at, `${body.unit.fileFunction(file)}(c)`));
      else body.fail(node.at, `there is no file \`${node.path}\``);
      return null;
    }
    case "style":
    case "typedef":
    case "route":
    case "group":
    case "test":
      return null;
    default:
      return isNamedFunction(node) ? null : node;
  }
}

/** An error value, a redirect or a refusal that nothing uses is a failure. */
export function emitUnused(body: Body, node: Expr | null): void {
  emitBranches(body, node, (leaf) => {
    if (leaf === null) return;
    if (leaf.kind === "for") return emitRounds(body, leaf, () => emitUnused(body, leaf.body));
    const { js, kinds } = emitExpression(body, leaf);
    if (!(kinds & (ERROR | LIST | RESPONSE))) return;
    body.line(`if(typeof ${js}==="object"&&${js}!==null)${body.callAt(leaf.at, "dropped", js)};`);
  });
}
