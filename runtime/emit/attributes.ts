import { INT, isOnly, STR } from "../analysis/program/kinds.ts";
import type { Attribute, Element, Expr, Spread } from "../syntax/ast.ts";
import { isHandlerName } from "../syntax/words.ts";
import { attributeMarkup, attributeText, ruleFor } from "../values/attributes.ts";
import type { Body } from "./body.ts";
import type { Concatenation } from "./concatenation.ts";
import { emitBoxed, emitExpression } from "./expressions.ts";
import { boxed, literal, textOf } from "./operand.ts";

export const writtenValue = (value: Expr) =>
  value.kind === "string" || value.kind === "bool" ? value.value : undefined;

/**
 * Whether the attribute may be written to the page. `key` and computed handlers never are, and a computed `srcdoc`
 * needs a safe `sandbox`.
 */
function isOutput({ name, form }: Attribute, element: Element): boolean {
  if (isHandlerName(name)) return form === "quoted";
  if (name.toLowerCase() !== "srcdoc" || form === "quoted") return name !== "key";
  return element.attributes.some((other) => {
    if (other.kind === "spread" || other.name.toLowerCase() !== "sandbox") return false;
    const value = writtenValue(other.value);
    return value === true || (typeof value === "string" && !/allow-same-origin/i.test(value));
  });
}

/** `class:wide={on}` is `class={{ wide: on }}`, and `bind:value` is written as `value`. */
function normalised(attribute: Attribute): Attribute {
  const { name, value, at } = attribute;
  if (name.startsWith("bind:")) return { ...attribute, name: name.slice("bind:".length) };
  if (!name.startsWith("class:")) return attribute;
  const entries = [{ kind: "entry", at, key: name.slice("class:".length), value } as const];
  return { ...attribute, name: "class", value: { kind: "map", at, entries } };
}

const isClass = (attribute: Attribute) => ruleFor(attribute.name) === "classText";

/** The attributes and spreads that can appear in the page. */
export const outputAttributes = (element: Element): (Attribute | Spread)[] =>
  element.attributes
    .filter((one) => one.kind === "spread" || isOutput(one, element))
    .map((one) => (one.kind === "spread" ? one : normalised(one)));

/**
 * The JavaScript of each item in the list that `gatherAttributes` takes: a map for a spread, and otherwise a name and a
 * value.
 */
export const spreadParts = (body: Body, attributes: readonly (Attribute | Spread)[]): string[] =>
  attributes.map((one) =>
    one.kind === "spread"
      ? body.hold(body.callAt(one.at, "spreadMap", emitBoxed(body, one.value))).js
      : `[${literal(one.name)},${emitBoxed(body, one.value)}]`,
  );

/** Merges all `class` attributes into one, at the place of the first. */
export function mergedAttributes(written: readonly Attribute[]): readonly Attribute[] {
  const classes = written.filter(isClass);
  if (classes.length < 2) return written;
  const joined = { ...classes[0], name: "class", value: joinedClasses(classes) };
  return written.flatMap((one) => (one === classes[0] ? joined : isClass(one) ? [] : one));
}

/** `content` is an attribute that is written as the element's content instead. */
export function emitAttributes(body: Body, element: Element, output: Concatenation, content?: Attribute): void {
  const attributes = outputAttributes(element).filter((one) => one.value !== content?.value);
  const written = attributes.filter((one) => one.kind === "attribute");
  if (written.length < attributes.length) {
    const parts = spreadParts(body, attributes);
    output.hole(body.hold(body.call("spreadMarkup", `[${parts}]`, "c.mask", literal(body.unit.base))).js);
  } else {
    for (const { name, value } of mergedAttributes(written)) writeAttribute(body, name, value, output);
  }
  const scope = body.unit.pages.scopeOf(element);
  if (scope) output.text(` data-q="${scope}"`);
}

function joinedClasses(classes: readonly Attribute[]): Expr {
  const { at } = classes[0];
  const items = classes.map(({ value }) => value);
  if (!items.every((item) => item.kind === "string")) return { kind: "list", at, items };
  return {
    kind: "string",
    at,
    value: items
      .map(({ value }) => value)
      .filter(Boolean)
      .join(" "),
  };
}

function writeAttribute(body: Body, name: string, node: Expr, output: Concatenation): void {
  const { base } = body.unit;
  const constant = writtenValue(node);
  if (constant !== undefined) {
    output.text(attributeMarkup(name, attributeText(name, constant, null, base)));
    return;
  }
  const value = emitExpression(body, node);
  const rule = ruleFor(name);
  // An address such as `/users/${id}` starts with a slash, so no hole can turn it into a `javascript:` URL.
  const isOwnPath =
    base === "" &&
    node.kind === "template" &&
    !node.tag &&
    node.texts[0].startsWith("/") &&
    name.toLowerCase() !== "values";
  const keepsText = rule === "urlText" ? isOwnPath : rule !== "classText";
  if (isOnly(value.kinds, INT) || (value.kinds === STR && keepsText)) {
    output.text(` ${name}="`);
    output.hole(value.kinds === STR ? body.hold(body.call("escapeHtml", value.js)).js : textOf(body, value));
    output.text('"');
    return;
  }
  const text = body.call(rule, boxed(body, value), "c.mask", ...(rule === "urlText" ? [literal(base)] : []));
  output.hole(body.hold(body.callAt(node.at, "attributeMarkup", literal(name), text)).js);
}
