import { BOOL, FN, HTML, INT, isOnly, NULL, STR } from "../analysis/program/kinds.ts";
import type { Element, Expr, Span, Text } from "../syntax/ast.ts";
import { VOID_TAGS } from "../syntax/words.ts";
import { escapeHtml } from "../values/escape.ts";
import { emitAttributes } from "./attributes.ts";
import type { Body } from "./body.ts";
import { controlValue } from "./components/server.ts";
import { Concatenation } from "./concatenation.ts";
import { emitBranches, emitCondition, emitRounds, isBranching } from "./control.ts";
import { emitBoxed, emitExpression, emitValue } from "./expressions.ts";
import { bareHtml, boxed, type Operand } from "./operand.ts";
import { emitViewTag } from "./view-tags.ts";

export function emitElement(body: Body, node: Element): Operand {
  return node.view ? emitViewTag(body, node, node.view) : emitFragment(body, [node]);
}

/** Emits the children as one html value. */
export function emitFragment(body: Body, children: readonly (Text | Expr)[]): Operand {
  const output = new Concatenation();
  for (const child of children) writeChild(body, child, output, false);
  return bareHtml(body.weighed(body.hold(output.js, STR)).js);
}

/** `foreign`: inside `svg` or `math`. */
function writeElement(body: Body, node: Element, output: Concatenation, foreign: boolean): void {
  const tag = node.tag.toLowerCase();
  output.text(`${tag === "html" ? "<!doctype html>" : ""}<${node.tag}`);
  const control = controlValue(body.unit, node);
  emitAttributes(body, node, output, control);
  output.text(">");
  if (VOID_TAGS.has(tag) && !node.isXml) return;
  if (tag === "script" || tag === "style") {
    writeRawText(body, node, tag, output, foreign);
  } else if (control) {
    const value = emitBoxed(body, control.value);
    const content =
      tag === "select"
        ? body.call("selectOptions", emitFragment(body, node.children).js, value, "c.mask")
        : body.call("textareaContent", value, "c.mask");
    output.hole(body.hold(content).js);
  } else {
    const inner = tag === "svg" || tag === "math" || (foreign && tag !== "foreignobject");
    for (const child of node.children) writeChild(body, child, output, inner);
  }
  output.text(`</${node.tag}>`);
}

/** Loops and choices among the children append to one string, and make no list or html value on the way. */
function writeChild(body: Body, node: Text | Expr | null, output: Concatenation, foreign: boolean): void {
  if (node === null) return;
  if (node.kind === "text" || node.kind === "string") {
    output.text(escapeHtml(node.value));
    return;
  }
  if (node.kind === "element" && !node.view) {
    writeElement(body, node, output, foreign);
    return;
  }
  const isGuarded =
    node.kind === "logical" && node.operator === "&&" && isOnly(body.unit.analysis.kindsOf(node.left), BOOL | NULL);
  if (node.kind !== "for" && !isBranching(node) && !isGuarded) {
    output.hole(holeMarkup(body, emitExpression(body, node), node.at));
    return;
  }

  const markup = body.slot('""');
  const append = (value: Expr) =>
    emitBranches(body, value, (leaf) => {
      const inner = new Concatenation();
      writeChild(body, leaf, inner, foreign);
      body.line(`${markup}+=${node.kind === "for" ? body.weighed(body.hold(inner.js, STR)).js : inner.js};`);
    });
  if (node.kind === "for") emitRounds(body, node, () => append(node.body));
  else if (node.kind === "logical") body.block(`if(${emitCondition(body, node.left)})`, () => append(node.right));
  else append(node);
  output.hole(markup);
}

function holeMarkup(body: Body, one: Operand, at: Span): string {
  if (one.kinds === HTML) return one.bare ? one.js : `${one.js}.markup`;
  if (isOnly(one.kinds, NULL | BOOL | FN)) return '""';
  if (isOnly(one.kinds, INT)) return one.js;
  if (one.kinds === STR) return body.hold(body.call("escapeHtml", one.js)).js;
  const general = body.callAt(at, "childMarkup", boxed(body, one), "c.mask");
  return body.hold(one.kinds & INT ? `Number.isSafeInteger(${one.js})?${one.js}:${general}` : general).js;
}

/** The content is joined before it is made safe, since `</` could be split over two parts. */
function writeRawText(
  body: Body,
  node: Element,
  tag: "script" | "style",
  output: Concatenation,
  foreign: boolean,
): void {
  if (node.children.length === 0) return;
  const content = new Concatenation();
  for (const child of node.children) {
    if (child.kind === "text") content.text(child.value);
    else if (tag === "style") content.hole(body.hold(body.call("styleHole", emitBoxed(body, child), "c.mask")).js);
    else content.hole(scriptHole(body, child));
  }
  const safe =
    tag === "style" ? body.call("styleContent", content.js) : body.call("scriptContent", content.js, `${foreign}`);
  output.hole(body.hold(safe).js);
}

function scriptHole(body: Body, node: Expr): string {
  const { js } = emitValue(body, node);
  const json = body.callAt(node.at, "scriptHole", js, "c.mask");
  const isOptional = (node.kind === "logical" && node.operator === "&&") || (node.kind === "if" && !node.whenFalse);
  return body.hold(isOptional ? `${js}===null||${js}===false?"":${json}` : json).js;
}
