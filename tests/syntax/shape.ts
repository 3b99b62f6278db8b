import type { Node } from "../../runtime/syntax/ast.ts";
import { parse } from "../../runtime/syntax/parse.ts";
import { children } from "../../runtime/syntax/walk.ts";

function shapeOf(node: Node): string {
  const { kind, operator, name, key, tag, value, text, digits, scale } = node as any;
  if (kind === "name" || kind === "namePattern") return name;
  if (kind === "string" || kind === "text") return JSON.stringify(value);
  if (kind === "int" || kind === "float" || kind === "bool") return `${value}`;
  if (kind === "dec") return `${digits}e-${scale}m`;
  const label = name?.name ? null : (name ?? key ?? text ?? (kind === "element" ? tag : null));
  return `(${[operator ?? kind, ...(label ? [label] : []), ...children(node).map(shapeOf)].join(" ")})`;
}

/** A program's tree on one line, or its syntax errors as `LINE CODE`. */
export function shape(source: string): string {
  const { file, diagnostics } = parse("main.qwe", source);
  const parts =
    diagnostics.length > 0 ? diagnostics.map(({ at, code }) => `${at.line} ${code}`) : file.body.map(shapeOf);
  return parts.join("; ");
}
