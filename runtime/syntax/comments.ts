// Finds a file's comments, which the tree leaves out, and gives each to the node that it is about.

import type { Node, SourceFile, Stage } from "./ast.ts";
import { attributeHole, type Hole, type Range, templateHoles, writtenElement } from "./markup-source.ts";
import type { Source } from "./source.ts";
import { children } from "./walk.ts";

/** A `<!doctype>` or `<!-- -->` before an element counts as one too. */
export interface Comment extends Range {
  readonly text: string;
  readonly opensLine: boolean;
  readonly endsLine: boolean;
}

/** Strings are matched so that they are passed over: a key or a test's name may hold `//`. */
const STRING_OR_COMMENT =
  /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(\/\/[^\n]*|\/\*[\s\S]*?\*\/|<!--[\s\S]*?-->|<!doctype[^<>]*>)/gi;

/** In `x | f`, the parser wraps `f` in a call that nobody wrote. */
export const writtenStage = (stage: Stage): Node =>
  stage.kind === "call" && stage.at === stage.callee.at ? stage.callee : stage;

/** The children that stand in the text, in its order. */
function writtenChildren(node: Node): Node[] {
  const written = children(node).flatMap((child) => {
    if (child.kind === "function" && (child.form === "route" || child.form === "test")) return child.body;
    if (child.kind === "pathText" || child.kind === "pathParam" || child.kind === "pathRest") return [];
    return child.kind === "call" ? writtenStage(child) : child;
  });
  return written.sort((a, b) => a.at.start - b.at.start);
}

export class Comments {
  /** The comments in code, in the file's order. Comments in markup are among an element's tokens. */
  readonly all: Comment[] = [];
  readonly leading = new Map<Node, Comment[]>();
  readonly trailing = new Map<Node, Comment[]>();
  /** The comments in a node that has no child to take them, such as `[ /* none *\/ ]`. */
  readonly dangling = new Map<Node, Comment[]>();

  constructor(
    private readonly source: Source,
    file: SourceFile,
  ) {
    this.visit(file);
  }

  private visit(node: Node): void {
    const holes = this.holesOf(node);
    if (holes === null) this.visitCode(node, node.at, writtenChildren(node));
    for (const hole of holes ?? []) {
      if ("kind" in hole) this.visit(hole);
      else this.visitCode(node, hole, [hole.value]);
    }
  }

  /** The code in a node that is otherwise text; null for a node that is all code. */
  private holesOf(node: Node): (Hole | Node)[] | null {
    if (node.kind === "template") return templateHoles(this.source, node);
    if (node.kind !== "element") return null;
    const inAttributes = node.attributes.flatMap((attribute) => attributeHole(this.source, attribute) ?? []);
    const inContent = writtenElement(this.source, node).tokens.flatMap((token): (Hole | Node)[] =>
      token.kind === "hole" ? [token.hole] : token.kind === "element" ? [token.element] : [],
    );
    return [...inAttributes, ...inContent];
  }

  private visitCode(owner: Node, { start, end }: Range, parts: readonly Node[]): void {
    // A path may hold `/*` or `//`.
    const path =
      "pathAt" in owner ? owner.pathAt : owner.kind === "route" || owner.kind === "group" ? owner.path.at : null;
    let offset = path?.end ?? start;
    for (let index = 0; index <= parts.length; index++) {
      const [before, after] = [parts[index - 1], parts[index]];
      for (const comment of this.between(offset, after?.at.start ?? end)) this.attach(comment, owner, before, after);
      if (!after) return;
      this.visit(after);
      offset = after.at.end;
    }
  }

  private between(from: number, to: number): Comment[] {
    const { source } = this;
    const gap = source.text.slice(from, to);
    if (!/[/<]/.test(gap)) return [];
    return [...gap.matchAll(STRING_OR_COMMENT)].flatMap(({ 1: text, index }) => {
      if (text === undefined) return [];
      const [start, end] = [from + index, from + index + text.length];
      const opensLine = source.text.slice(source.lineStart(source.lineAt(start)), start).trim() === "";
      return {
        start,
        end,
        text: text.trimEnd(),
        opensLine,
        endsLine: source.match(/[ \t]*(?:\n|$)/y, end) !== "" || end === source.text.length,
      };
    });
  }

  private attach(comment: Comment, owner: Node, before: Node | undefined, after: Node | undefined): void {
    this.all.push(comment);
    const add = (comments: Map<Node, Comment[]>, node: Node) => {
      if (!comments.get(node)?.push(comment)) comments.set(node, [comment]);
    };
    const isInEmptyCall =
      before &&
      "args" in owner &&
      owner.args.length === 0 &&
      !after &&
      this.source.text.slice(before.at.end, comment.start).includes("(");
    if (before && !isInEmptyCall && (!after || this.isAbout(before, comment))) add(this.trailing, before);
    else if (after) add(this.leading, after);
    else add(this.dangling, owner);
  }

  /** `a, // this` and `a /* this *\/, b` are about `a`. `a, /* this *\/ b` and `let a = // this` are about what follows. */
  private isAbout(before: Node, comment: Comment): boolean {
    if (comment.opensLine || comment.text.startsWith("<")) return false;
    const between = this.source.text.slice(this.trailing.get(before)?.at(-1)?.end ?? before.at.end, comment.start);
    return comment.endsLine ? /^[\s),;|&?:+*-]*$/.test(between) : between.trim() === "";
  }
}
