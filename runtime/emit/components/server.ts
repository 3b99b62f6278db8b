// What components and styles add to the server's code.

import { contentValue } from "../../analysis/components/controls.ts";
import { browserDeclarations, styleOf } from "../../analysis/components/pages.ts";
import { liveCallOf } from "../../analysis/components/special-calls.ts";
import { containsNode, containsWait } from "../../analysis/program/contents.ts";
import type { Binding } from "../../analysis/resolve/names.ts";
import type { BrowserCode } from "../../context/browser-code.ts";
import type { Attribute, Element, FunctionNode, Node, State } from "../../syntax/ast.ts";
import { Body } from "../body.ts";
import { builtinValue } from "../builtin-calls.ts";
import { emitBoxed, emitExpression } from "../expressions.ts";
import { expressionFunction } from "../functions.ts";
import { propType } from "../hidden-fields.ts";
import { boxed, literal, type Operand, operand } from "../operand.ts";
import type { Unit } from "../unit.ts";
import { stored, variableName, variablesOf } from "../variables.ts";

/** The name of the `Rendering` in a component's emitted code. */
const RENDERING = "R";
/** The name of a flag in a server fn's emitted code: whether a component called it while being rendered. */
const FOR_COMPONENT = "forComponent";

/** Emits what a server fn or a component does first, before its parameters get their defaults. */
export function enterFunction(body: Body, fn: FunctionNode, parameters: readonly string[]): void {
  const { pages, isForBrowser } = body.unit;
  if (isForBrowser || pages.components.length === 0) return;
  if (fn.server) body.line(`const ${FOR_COMPONENT}=c.rendering;c=${body.call("outsideRendering", "c")};`);
  if (fn.form !== "component") return;
  const rendering = body.call("Rendering", "c", literal(pages.idOf(fn)), literal(fn.name));
  body.line(`const ${RENDERING}=new ${rendering};c=${RENDERING}.ctx;`);
  for (const [index, given] of parameters.entries()) {
    const parameter = fn.params[index];
    const type = propType(body.unit, parameter);
    body.line(`${given}=${RENDERING}.prop(${literal(parameter.name)},${given},${type});`);
  }
}

/** Emits what a server fn, a view or a component does last. Its result is in `r`. */
export function leaveFunction(body: Body, fn: FunctionNode): void {
  const { pages, isForBrowser, analysis } = body.unit;
  if (isForBrowser) return;
  if (fn.server && pages.components.length > 0) {
    body.line(`if(${FOR_COMPONENT})r=${body.call("withoutPrivateErrors", "r", "c.mask")};`);
  }
  if (!pages.parts.has(fn)) return;
  const isScoped = (node: Node) => node.kind === "element" && pages.scopeOf(node);
  if (fn.form === "component") body.line(`r=${RENDERING}.finish(r);`);
  else if (!containsNode(analysis, fn.body, isScoped, true)) {
    body.line(`r=${body.call("withStyleMark", "r", literal(pages.idOf(fn)), "c.mask")};`);
  }
}

export function emitStateValue(body: Body, node: State): Operand {
  const { analysis, names } = body.unit;
  if (names.bindingOf(node).owner?.form !== "component") return emitExpression(body, node.value);
  const live = liveCallOf(analysis, node.value);
  if (!live?.loader) {
    const isMarkdown = containsNode(analysis, node.value, (inner) => analysis.asCallOf(inner, "markdown"));
    const value = emitBoxed(body, node.value);
    return operand(body.hold(body.at(node.at, `${RENDERING}.state(${literal(node.name)},${value},${isMarkdown})`)).js);
  }
  const args = live.args.map((arg) => emitBoxed(body, arg));
  const loader = variableName(names.bindingOf(live.loader));
  body.beforeIndirectCall(node.at);
  return body.await(
    body.at(node.at, `${RENDERING}.live(${literal(node.name)},${literal(live.loader.name)},${loader},[${args}])`),
  );
}

/** The `value` of a component's select or textarea, which goes into its content. */
export const controlValue = (unit: Unit, element: Element): Attribute | undefined =>
  unit.pages.isBrowserCode(element) ? contentValue(element) : undefined;

/** Gives the JavaScript for `Definitions.pages`. */
export function pagesData(unit: Unit, code: BrowserCode | null): string {
  const { pages, names } = unit;
  if (code === null) return "null";
  const styles = [...pages.parts].flatMap(([fn, id]) => {
    const style = styleOf(fn);
    if (!style) return [];
    const text = expressionFunction(unit, style.value, containsWait(unit.analysis, style.value));
    return `${literal(id)}:{isGlobal:${style.global},text:${text}}`;
  });
  const constants = browserDeclarations(pages).flatMap((declaration, index) => {
    if (!pages.isSentAsValue(declaration)) return [];
    const values = variablesOf(unit, [declaration]).filter((binding) =>
      binding.references.some((name) => pages.isBrowserCode(name)),
    );
    const read = values.map((binding) => `${variableName(binding)}:${storedValue(unit, binding)}`);
    return `${index}:()=>({${read}})`;
  });
  const markdown = code.usesMarkdown ? names.builtins.get("markdown") : undefined;
  return `{styles:{${styles}},constants:{${constants}},markdown:${markdown ? builtinValue(unit, markdown).js : "null"}}`;
}

const storedValue = (unit: Unit, binding: Binding) =>
  boxed(new Body(unit, false), stored(variableName(binding), unit.analysis.variableKinds(binding)));
