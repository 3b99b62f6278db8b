import { boundNames } from "../analysis/program/patterns.ts";
import type { Span, Stmt } from "../syntax/ast.ts";
import { functionHeading } from "./describe.ts";

export interface OutlineItem {
  readonly name: string;
  readonly kind: "function" | "variable" | "type" | "route" | "group" | "test";
  readonly detail?: string;
  readonly at: Span;
  readonly nameAt: Span;
  readonly children: readonly OutlineItem[];
}

export function outlineOf(statements: readonly Stmt[]): OutlineItem[] {
  return statements.flatMap((node): OutlineItem[] => {
    const item = (name: string, kind: OutlineItem["kind"], nameAt: Span, more = {}) => ({
      name,
      kind,
      at: node.at,
      nameAt,
      children: [],
      ...more,
    });
    switch (node.kind) {
      case "function":
        return node.name === null ? [] : [item(node.name, "function", node.nameAt, { detail: functionHeading(node) })];
      case "let":
        return boundNames(node.pattern).map(({ name, nameAt }) => item(name, "variable", nameAt));
      case "typedef":
        return [item(node.name, "type", node.nameAt)];
      case "route":
        return [item(`${node.method} ${node.path.text}`, "route", node.path.at)];
      case "group":
        return [item(node.path.text, "group", node.path.at, { children: outlineOf(node.members) })];
      case "test":
        return [item(`test "${node.name}"`, "test", node.at)];
      default:
        return [];
    }
  });
}
