// An element in the browser: a template that is built once, and the values that one evaluation gives it.

import { boundName, eventOf, isControlAttribute, writesBack } from "../../analysis/components/controls.ts";
import { stateOf } from "../../analysis/components/states.ts";
import { HTML } from "../../analysis/program/kinds.ts";
import type { Attribute, Element, Expr, Name, Spread, Text } from "../../syntax/ast.ts";
import { attributeText, ruleFor } from "../../values/attributes.ts";
import { mergedAttributes, outputAttributes, spreadParts, writtenValue } from "../attributes.ts";
import { Body } from "../body.ts";
import { emitBoxed } from "../expressions.ts";
import { emitFragment } from "../markup.ts";
import { boxed, literal, type Operand, operand } from "../operand.ts";
import { readVariable, store, variableName } from "../variables.ts";
import { emitViewTag } from "../view-tags.ts";
import type { BrowserUnit } from "./browser-unit.ts";
import { deferred, deferredChild } from "./thunks.ts";

const BINDERS = {
  plainText: "bindAttribute",
  enumeratedText: "bindEnumerated",
  urlText: "bindUrl",
  classText: "bindClass",
  styleText: "bindStyle",
} as const;

/** These elements have no ordinary child nodes, so they are emitted as strings of markup, as on the server. */
const isOpaque = ({ tag }: Element) => /^(script|style|noscript|template)$/i.test(tag);

const keyOf = (element: Element) => element.attributes.find((one) => one.kind === "attribute" && one.name === "key");

export function emitBrowserElement(unit: BrowserUnit, body: Body, node: Element): Operand {
  if (node.view) return emitTag(unit, body, node, node.view);
  if (isOpaque(node)) return emitFragment(body, [node]);
  const writer = new TemplateWriter(unit, body);
  const { template } = writer.element(node);
  const key = keyOf(node);
  const keyArgument = key ? `,${unit.library("rowKey")}(${emitBoxed(body, key.value)})` : "";
  return body.hold(
    `${unit.library("element")}(${unit.once(node, () => template)},[${writer.values}]${keyArgument})`,
    HTML,
  );
}

function emitTag(unit: BrowserUnit, body: Body, node: Element, view: Name): Operand {
  const isComponent = unit.analysis.namedFunctionOf(view)?.form === "component";
  const isSingle = (attribute: Attribute) =>
    node.attributes.filter((other) => other.kind === "attribute" && other.name === attribute.name).length === 1;
  const key = keyOf(node);
  const keyValue = key && unit.evaluateOnce(body, key.value);
  const child = (one: Text | Expr) => (one.kind === "text" ? literal(one.value) : deferredChild(unit, body, one));
  const result = emitViewTag(body, node, view, {
    attribute: (one) =>
      isComponent && one !== key && one.kind === "attribute" && isSingle(one)
        ? deferred(unit, body, one.value)
        : emitBoxed(body, one.value),
    children: () => body.hold(`${unit.library("items")}([${node.children.map(child)}])`).js,
  });
  const rowKey = keyValue && `${unit.library("rowKey")}(${keyValue.js})`;
  return body.hold(unit.through(boxed(body, result), rowKey), result.kinds | HTML);
}

/** Writes the `Template` of browser/dom/element.ts. */
class TemplateWriter {
  readonly values: string[] = [];

  constructor(
    private readonly unit: BrowserUnit,
    private readonly body: Body,
  ) {}

  element(node: Element): { template: string; isFixed: boolean } {
    const fixed: [string, string][] = [];
    const computed = [...this.writeBacks(node), ...this.handlers(node), ...this.attributes(node, fixed)];
    const scope = this.unit.pages.scopeOf(node);
    if (scope) fixed.push(["data-q", scope]);
    let reach = 0;
    const shown = node.children.filter(
      (child) => !((child.kind === "text" || child.kind === "string") && child.value === ""),
    );
    const children = shown.map((child, index) => {
      if (child.kind === "text" || child.kind === "string") return literal(child.value);
      const inner =
        child.kind === "element" && !child.view && !isOpaque(child) && !keyOf(child) ? this.element(child) : null;
      if (!inner?.isFixed) reach = index + 1;
      return inner?.template ?? this.add(deferredChild(this.unit, this.body, child));
    });
    const template = `[${literal(node.tag)},${literal(fixed)},[${computed}],[${children}],${reach}]`;
    return { template, isFixed: reach === 0 && computed.length === 0 };
  }

  private add(value: string): number {
    return this.values.push(value) - 1;
  }

  private part(binder: string, name: string, value: string): string {
    return `[${this.unit.library(binder)},${literal(name)},${this.add(value)}]`;
  }

  private isTwoWay(node: Element, attribute: Attribute): boolean {
    const { name, value } = attribute;
    if (boundName(attribute)) return true;
    return isControlAttribute(node, name) && stateOf(this.unit.analysis, value) !== null && writesBack(node, name);
  }

  /**
   * The parts that copy an input's value to its bound variable. They come first, so that the element's own handlers see
   * the new value.
   */
  private writeBacks(node: Element): string[] {
    return node.attributes.flatMap((one) =>
      one.kind === "attribute" && this.isTwoWay(node, one)
        ? this.part("bindWriteBack", boundName(one) ?? one.name, this.bindingTarget(one.value as Name))
        : [],
    );
  }

  private bindingTarget(name: Name): string {
    const { unit } = this;
    const state = stateOf(unit.analysis, name);
    if (state) return variableName(state);
    const variable = unit.names.meaningOf(name);
    if (variable.kind !== "binding") throw new Error("`bind:` is checked to name a variable");
    const [reader, writer] = [new Body(unit, false), new Body(unit, false)];
    const value = boxed(reader, readVariable(reader, name, variable.binding));
    store(writer, variable.binding, operand("value"));
    return `${unit.library("boundVariable")}(()=>{let L;${reader.code}return ${value}},value=>{${writer.code}})`;
  }

  private handlers(node: Element): string[] {
    const { unit, body } = this;
    return node.attributes.flatMap((one) => {
      const event = one.kind === "attribute" ? eventOf(one) : null;
      if (event === null) return [];
      const known = unit.analysis.namedFunctionOf(one.value) ?? unit.analysis.lambdaOf(one.value);
      const binder = event === "mount" ? "bindMount" : known?.params.length === 0 ? "bindPlainHandler" : "bindHandler";
      return this.part(binder, event, deferred(unit, body, one.value));
    });
  }

  /**
   * Gives the parts for computed attributes, and adds constant ones to `fixed`. A control's value comes last, after its
   * type and bounds.
   */
  private attributes(node: Element, fixed: [string, string][]): string[] {
    const { unit, body } = this;
    const all = outputAttributes(node);
    const written = all.filter((one) => one.kind === "attribute");
    const isControl = (one: Attribute | Spread) => one.kind === "attribute" && isControlAttribute(node, one.name);
    const controls = written.filter(isControl).flatMap(({ name, value }) => {
      if (writtenValue(value) !== undefined && !/^(select|textarea)$/i.test(node.tag) && name !== "indeterminate")
        return [];
      const isBound = node.attributes.some(
        (one) => one.kind === "attribute" && one.value === value && this.isTwoWay(node, one),
      );
      const isOneWay = !isBound && writtenValue(value) === undefined && (name === "value" || name === "checked");
      return { binder: isOneWay ? "bindOneWay" : "bindProperty", name, value };
    });
    const others = all.filter((one) => !controls.some(({ value }) => value === one.value));
    const taken = controls.map(({ name }) => name);
    const parts =
      written.length < all.length
        ? [this.spread(node, others, taken)]
        : mergedAttributes(others as Attribute[]).flatMap(({ name, value }) => {
            const constant = writtenValue(value);
            if (constant === undefined) return this.part(BINDERS[ruleFor(name)], name, deferred(unit, body, value));
            const text = attributeText(name, constant, null, unit.base);
            if (text !== null) fixed.push([name, text === true ? "" : text]);
            return [];
          });
    return [
      ...parts,
      ...controls.map(({ binder, name, value }) => this.part(binder, name, deferred(unit, body, value))),
    ];
  }

  /** `taken` lists the attributes that other parts set. The spread must not override them. */
  private spread(node: Element, attributes: readonly (Attribute | Spread)[], taken: readonly string[]): string {
    const all: Expr = { kind: "list", at: node.at, items: attributes.map(({ value }) => value) };
    const write = (body: Body) => `[${[...spreadParts(body, attributes), ...taken.map((name) => literal([name]))]}]`;
    return this.part("bindSpread", "", deferred(this.unit, this.body, all, write));
  }
}
