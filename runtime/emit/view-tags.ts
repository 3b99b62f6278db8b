import { viewParameters } from "../analysis/program/signatures.ts";
import type { Attribute, Element, Name, Spread } from "../syntax/ast.ts";
import type { ViewParameter } from "../values/views.ts";
import type { Body } from "./body.ts";
import { callDirectly, callValue } from "./calls.ts";
import { emitBoxed, emitValue } from "./expressions.ts";
import { mapLiteral } from "./literals.ts";
import { emitFragment } from "./markup.ts";
import { boxed, literal, type Operand } from "./operand.ts";

/** How a tag's attributes and children become arguments. */
export interface TagParts {
  attribute(attribute: Attribute | Spread): string;
  children(): string;
}

const plainParts = (body: Body, node: Element): TagParts => ({
  attribute: ({ value }) => emitBoxed(body, value),
  children: () => boxed(body, emitFragment(body, node.children)),
});

/**
 * Counts the enclosing tags in `c.tagsAround`. In `<Layout><Article/></Layout>`, `Article` runs first, but must count
 * as the deeper.
 */
function insideTag(body: Body, write: () => string): string {
  if (body.unit.isForBrowser || !body.unit.analysis.facts.needsDepth) return write();
  body.line("c.tagsAround++;");
  const children = write();
  body.line("c.tagsAround--;");
  return children;
}

export function emitViewTag(body: Body, node: Element, view: Name, parts = plainParts(body, node)): Operand {
  const fn = body.unit.analysis.namedFunctionOf(view);
  const value = fn ? null : emitValue(body, view);
  const written = new Map<string, string>();
  let spread: string | null = null;
  for (const attribute of node.attributes) {
    const js = parts.attribute(attribute);
    if (attribute.kind === "spread") {
      spread = body.hold(body.callAt(attribute.at, "spreadIntoMap", spread ?? "{}", js)).js;
    } else {
      const earlier = written.get(attribute.name);
      written.set(attribute.name, earlier ? body.hold(body.call("classText", `[${earlier},${js}]`, "c.mask")).js : js);
    }
  }
  const children = node.children.length > 0 ? insideTag(body, parts.children) : null;

  const known = fn && spread === null ? knownArguments(viewParameters(fn), written, children) : null;
  if (fn && known) return callDirectly(body, fn, known, node.at);
  const name = literal(view.name);
  const parameters = fn
    ? body.unit.constant(literal(viewParameters(fn)))
    : body.call("parametersOf", name, (value as Operand).js);
  const gathered = body.call(
    "viewArguments",
    name,
    parameters,
    mapLiteral(body.unit, [...written]),
    spread ?? "{}",
    children ?? "null",
  );
  const args = [`...${body.hold(body.at(node.at, gathered)).js}`];
  return fn ? callDirectly(body, fn, args, node.at) : callValue(body, value as Operand, args, view.name, node.at);
}

/**
 * The arguments for a view's tag, in the order of its parameters. Null if the tag does not fit, which `viewArguments`
 * reports at run time.
 */
function knownArguments(
  parameters: ViewParameter[],
  written: Map<string, string>,
  children: string | null,
): string[] | null {
  const given = new Map(written);
  if (children !== null) given.set("children", children);
  const fits = [...given.keys()].every((name) => name === "key" || parameters.some(([other]) => other === name));
  if (!fits || parameters.some(([name, whenOmitted]) => whenOmitted === "missing" && !given.has(name))) return null;
  return parameters.map(([name, whenOmitted]) => given.get(name) ?? (whenOmitted === "null" ? "null" : "undefined"));
}
