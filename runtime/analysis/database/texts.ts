// The texts that an expression can be, as far as the program's source settles that, and where each character is written.

import { getOrAdd } from "../../context/maps.ts";
import type { Expr, Param, Span, StringLiteral, Template } from "../../syntax/ast.ts";
import { readEscape } from "../../syntax/literals.ts";
import { Source } from "../../syntax/source.ts";
import { argumentFor } from "../graph/build.ts";
import { definitionOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, resultsOf } from "../program/exits.ts";

/** Stands in a text for a part that is known only at run time. */
export const GAP = "\0";

const MAX_TEXTS = 64;
const MAX_STEPS = 2000;

/** A string literal, or a template's text before its hole number `index`. */
interface Part {
  readonly node: StringLiteral | Template;
  readonly index: number;
  /** Where it starts in the whole text. */
  readonly start: number;
}

export interface WrittenText {
  readonly text: string;
  readonly parts: readonly Part[];
}

const UNKNOWN_TEXT: readonly WrittenText[] = [{ text: GAP, parts: [] }];

const joined = (left: WrittenText, right: WrittenText): WrittenText => ({
  text: left.text + right.text,
  parts: [...left.parts, ...right.parts.map((part) => ({ ...part, start: part.start + left.text.length }))],
});

/**
 * Concatenates the possible texts of several parts. In `(a ? x : y) + (a ? z : w)`, some pairings never happen, so only
 * the first part with a choice is expanded.
 */
function inSequence(all: readonly (readonly WrittenText[])[]): readonly WrittenText[] {
  return all.reduce((lefts, given) => {
    const rights = lefts.length > 1 && given.length > 1 ? UNKNOWN_TEXT : given;
    return lefts.flatMap((left) => rights.map((right) => joined(left, right)));
  });
}

/** Every argument that a helper's parameter is given, if all its calls can be seen. */
function argumentsFor(analysis: ProgramAnalysis, node: Expr): (Expr | null)[] | null {
  const binding = analysis.variableOf(node);
  const fn = binding?.declaration.kind === "param" && !binding.reassigned ? binding.owner : null;
  if (!binding || !fn || analysis.isValue(fn)) return null;
  const param = binding.declaration as Param;
  const calls = analysis.graph.edgesTo(fn).filter(({ label }) => label === "call");
  return calls.map((edge) => argumentFor(edge, fn, fn.params.indexOf(param)) ?? param.fallback);
}

export function textsOf(analysis: ProgramAnalysis, root: Expr): readonly WrittenText[] {
  let steps = 0;
  const anyOf = (nodes: readonly (Expr | null)[], isWhole: boolean) => {
    const texts = nodes.flatMap((node) => (node ? read(node, isWhole) : UNKNOWN_TEXT));
    return texts.length <= MAX_TEXTS ? texts : UNKNOWN_TEXT;
  };
  /**
   * A parameter is replaced by its arguments only if it is the whole text. Where it is a part, a test may have ruled
   * some of them out.
   */
  const read = (written: Expr, isWhole: boolean): readonly WrittenText[] => {
    if (++steps > MAX_STEPS) return UNKNOWN_TEXT;
    const node = definitionOf(analysis, written);
    if (node.kind === "string") return [{ text: node.value, parts: [{ node, index: 0, start: 0 }] }];
    if (node.kind === "int") return [{ text: `${node.value}`, parts: [] }];
    if (node.kind === "template" && node.tag === null) {
      const own = (text: string, index: number) => [{ text, parts: [{ node, index, start: 0 }] }];
      const hole = (index: number) => (index < node.holes.length ? [read(node.holes[index], false)] : []);
      return inSequence(node.texts.flatMap((text, index) => [own(text, index), ...hole(index)]));
    }
    if (node.kind === "binary" && node.operator === "+")
      return inSequence([read(node.left, false), read(node.right, false)]);
    if (node.kind === "logical" && node.operator === "??") return anyOf([node.left, node.right], isWhole);
    if (node.kind === "function" && node === root)
      return anyOf(
        resultsOf(node).filter((one) => one?.kind !== "null"),
        false,
      );
    const given = isWhole && !isCall(written) ? argumentsFor(analysis, node) : null;
    const branches = given ?? branchesOf(node);
    return branches.includes(node) ? UNKNOWN_TEXT : anyOf(branches, isWhole);
  };
  return read(root, true);
}

/** Finds where a stretch of a text is written. */
export class Locator {
  private readonly sources = new Map<string, Source>();

  constructor(private readonly analysis: ProgramAnalysis) {}

  private sourceOf(path: string): Source {
    return getOrAdd(this.sources, path, () => new Source(path, this.analysis.names.fileAt(path)?.source ?? ""));
  }

  /**
   * The file offset of the character at `count` in a part's value. They differ where the source has escapes such as
   * `\n`.
   */
  private positionIn({ node, index }: Part, count: number): number {
    const source = this.sourceOf(node.at.file);
    const isAfterHole = node.kind === "template" && index > 0;
    const opening = node.kind === "string" ? node.at.start : source.text.indexOf("`", node.at.start);
    let at = 1 + (isAfterHole ? source.text.indexOf("}", node.holes[index - 1].at.end) : opening);
    for (let passed = 0; passed < count; ) {
      const { value, end } = source.text[at] === "\\" ? readEscape(source, at) : { value: " ", end: at + 1 };
      passed += value.length;
      at = end;
    }
    return Math.min(at, node.at.end - 1);
  }

  /**
   * The place in the source of a range of the text. A range that crosses into another literal is cut at the first one's
   * end.
   */
  spanOf({ parts }: WrittenText, start: number, end: number): Span | null {
    const part = parts.findLast((one) => one.start <= start);
    if (!part) return null;
    const { length } = part.node.kind === "string" ? part.node.value : part.node.texts[part.index];
    const [from, to] = [start, end].map((offset) => this.positionIn(part, Math.min(offset - part.start, length)));
    return this.sourceOf(part.node.at.file).span(from, Math.max(to, from + 1));
  }
}

const QUOTED_OR_COMMENT = /'[^']*'|--.*|\/\*[\s\S]*?\*\//g;
const INNERMOST_BRACKETS = /\([^()]*\)/g;
const STAR_COLUMN = /(?:\b(?:select|distinct|all|returning)|[,.])\s*\*/i;

/** Whether a statement's own result has a `*` among its columns. One in brackets, as in `count(*)`, is not its own. */
export function selectsAll(sql: string): boolean {
  let outer = sql.replace(QUOTED_OR_COMMENT, " ");
  for (let before = ""; before !== outer; ) [before, outer] = [outer, outer.replace(INNERMOST_BRACKETS, " ? ")];
  return STAR_COLUMN.test(outer);
}
