import type { Attribute, SourceFile } from "../syntax/ast.ts";
import { walk } from "../syntax/walk.ts";
import { compareTexts } from "../values/compare.ts";

const wordsOf = (text: string) => text.split(/\s+/);

function namesIn({ name, value }: Attribute): string[] {
  if (name.startsWith("class:")) return [name.slice("class:".length)];
  const names: string[] = [];
  if (name !== "class") return names;
  walk(value, (node) => {
    if (node.kind === "string") names.push(...wordsOf(node.value));
    if (node.kind === "entry") names.push(...wordsOf(node.key));
    if (node.kind === "template") {
      // In `btn-${size} wide`, only `wide` is a whole class name: a word that touches a hole is left out.
      const last = node.texts.length - 1;
      names.push(
        ...node.texts.flatMap((text, index) => wordsOf(text).slice(index > 0 ? 1 : 0, index < last ? -1 : undefined)),
      );
    }
    return node.kind !== "element";
  });
  return names;
}

/** What `classes()` gives: every class name that the markup writes, sorted. */
export function classNames(files: readonly SourceFile[]): string[] {
  const names = new Set<string>();
  for (const file of files) {
    walk(file, (node) => {
      if (node.kind === "attribute") for (const name of namesIn(node)) names.add(name);
    });
  }
  names.delete("");
  return [...names].sort(compareTexts);
}
