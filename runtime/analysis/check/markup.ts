import type { AttributeForm, Element, FunctionNode, Node } from "../../syntax/ast.ts";
import { eachChild } from "../../syntax/walk.ts";
import { isHandlerName } from "../../syntax/words.ts";
import { branchesOf } from "../program/exits.ts";
import { ERROR, MAP, NULL, STR } from "../program/kinds.ts";
import { viewParameters } from "../program/signatures.ts";
import { checkCallable, parametersText } from "./calls.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { misfitOf } from "./fit.ts";
import { mention } from "./naming.ts";
import { nearName } from "./near.ts";

const FOREIGN_ATTRIBUTES = new Map(Object.entries({ className: "class", htmlFor: "for" }));

/** Vue's and Svelte's spellings, and React's. */
function insteadOf(name: string, form: AttributeForm): string | undefined {
  const event = /^(?:v-)?on:(\w+)/.exec(name)?.[1];
  if (event) return `on${event}={...}`;
  if (/^v-model\b/.test(name)) return "value={...}";
  if (form === "hole" && name.startsWith("v-bind:")) return `${name.slice("v-bind:".length)}={...}`;
  return FOREIGN_ATTRIBUTES.get(name);
}

/** In SVG, a title is a shape's tooltip. */
const MAY_HOLD_TITLE = /^(head|svg|g|a|symbol|use|image|text|path|rect|circle|ellipse|line|polyline|polygon)$/;

export const markupRule: Rule = (checker, node) => {
  if (node.kind !== "element") return;
  const { analysis, typer, report } = checker;
  const tag = node.tag.toLowerCase();
  const view = node.view && (analysis.namedFunctionOf(node.view) ?? analysis.lambdaOf(node.view));
  if (view) checkViewTag(checker, node, view);
  if (node.view) checkCallable(checker, node.view.at, node.tag, typer.of(node.view));
  else checkTag(checker, node, tag);
  if (tag === "script" || tag === "style") return;
  if (!node.view && !node.isXml && !MAY_HOLD_TITLE.test(tag)) {
    for (const child of node.children.flatMap((one) => (one.kind === "text" ? [] : branchesOf(one)))) {
      if (child?.kind === "element" && child.tag === "title") report(problems.titleOutsideHead(child.at));
    }
  }
  node.children.forEach((child, index) => {
    const next = node.children[index + 1];
    if (child.kind !== "text") {
      if ((typer.of(child).kinds & ~(NULL | ERROR)) === MAP) report(problems.childIsMap(child.at, mention(child)));
    } else if (child.value.endsWith("$") && next && next.kind !== "text" && next.kind !== "element") {
      report(problems.dollarBeforeHole(next.at));
    }
  });
};

function checkTag(checker: Checker, node: Element, tag: string): void {
  const { typer, report } = checker;
  const written = node.attributes.filter((attribute) => attribute.kind === "attribute");
  for (const { name, form, value, at } of written) {
    const instead = insteadOf(name, form);
    if (instead) report(problems.attributeForeign(at, name, instead));
    if (isHandlerName(name) && (form !== "quoted" || name.startsWith("@")) && typer.of(value).kinds === STR)
      report(problems.handlerString(at, name));
  }
  if (tag === "img" && written.length === node.attributes.length && !written.some(({ name }) => name === "alt"))
    report(problems.imageWithoutAlt(node.at));
  if (tag === "p" || tag === "a" || tag === "form")
    for (const child of node.children) checkNesting(checker, child, tag);
}

/** The start tags that end an open `<p>`. */
const BLOCKS =
  /^(address|article|aside|blockquote|details|dialog|div|dl|dd|dt|fieldset|figcaption|figure|footer|form|h[1-6]|header|hgroup|hr|li|main|menu|nav|ol|p|pre|search|section|summary|table|ul)$/;
/** A browser parses the content of these elements separately, so the nesting rules of outer elements do not apply. */
const BARRIERS = /^(template|object|svg|math)$/;

function checkNesting(checker: Checker, node: Node, outer: string): void {
  if (node.kind === "attribute" || node.kind === "let") return;
  if (node.kind === "element") {
    const tag = node.tag.toLowerCase();
    if (node.view || BARRIERS.test(tag) || (outer === "p" && tag === "button")) return;
    if (outer === "p" ? BLOCKS.test(tag) : tag === outer) {
      checker.report(problems.markupNesting(node.at, tag, outer));
      return;
    }
  }
  eachChild(node, (child) => checkNesting(checker, child, outer));
}

function checkViewTag({ typer, report }: Checker, node: Element, view: FunctionNode): void {
  const refuse = (at: Node["at"], problem: string, near: string | null = null) =>
    report(problems.viewAttribute(at, node.tag, problem, near, parametersText(view)));
  const written = node.attributes.filter((attribute) => attribute.kind === "attribute");
  const names = view.params.map(({ name }) => name);
  for (const { name, value, at } of written) {
    const type = view.params.find((param) => param.name === name)?.type;
    const misfit = type && misfitOf(typer, value, type);
    if (misfit)
      refuse(
        at,
        `is given a wrong \`${name}\`: ${misfit.path === "" ? "it" : `\`${name}${misfit.path}\``} ${misfit.problem}`,
      );
    if (name !== "key" && !names.includes(name)) refuse(at, `has no attribute \`${name}\``, nearName(name, names));
  }
  if (node.children.length > 0 && !names.includes("children"))
    refuse(node.at, "takes no body, since it has no `children` parameter");
  if (written.length < node.attributes.length) return;
  for (const [name, whenOmitted] of viewParameters(view)) {
    if (whenOmitted === "missing" && !written.some((one) => one.name === name))
      refuse(node.at, `needs the attribute \`${name}\``);
  }
}
