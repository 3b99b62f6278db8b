// What a route's patterns ask of a request, as types.

import { TypeReader } from "../../analysis/tools/type-reader.ts";
import { plainField } from "../../mcp/schema.ts";
import type { EntryPattern, Expr, Pattern, RecordField } from "../../syntax/ast.ts";
import type { Field, Type } from "../../values/types.ts";
import type { Value } from "../../values/value.ts";

function literalOf(node: Expr | null): Value | undefined {
  if (node?.kind === "int" || node?.kind === "float") return Number(node.value);
  return node?.kind === "string" || node?.kind === "bool" ? node.value : undefined;
}

export class RequestTypes extends TypeReader {
  protected override field(field: RecordField): Field {
    const entries = field.constraints.flatMap((one) => (one.kind === "map" ? one.entries : []));
    const limits = Object.fromEntries(
      entries.flatMap((one) => (one.kind === "entry" ? [[one.key, literalOf(one.value)]] : [])),
    );
    return { ...super.field(field), description: field.doc, literalDefault: literalOf(field.fallback), limits };
  }

  ofPattern(pattern: Pattern | null): Type {
    switch (pattern?.kind) {
      case "typePattern": {
        const type = this.read(pattern.type);
        return pattern.optional ? { kind: "union", options: [type, { kind: "null" }] } : type;
      }
      case "literalPattern":
        return pattern.value.kind === "string"
          ? { kind: "literal", text: pattern.value.value }
          : { kind: pattern.value.kind };
      case "orPattern":
        return { kind: "union", options: pattern.options.map((option) => this.ofPattern(option)) };
      case "asPattern":
        return this.ofPattern(pattern.pattern);
      case "repeatedPattern":
        return { kind: "list", item: this.ofPattern(pattern.item) };
      case "listPattern":
        return { kind: "list", item: null };
      case "mapPattern":
        return { kind: "shape", fields: this.ofEntries(pattern.entries), isOpen: true };
      default:
        return { kind: "any" };
    }
  }

  /** `a.b: int, a.c: str` is one field `a`, with two of its own. */
  ofEntries(entries: readonly EntryPattern[]): Field[] {
    return [...new Set(entries.map(({ keys }) => keys[0]))].map((name) => {
      const own = entries.filter(({ keys }) => keys[0] === name);
      const inner = own.flatMap((entry) => {
        if (entry.keys.length > 1) return { ...entry, keys: entry.keys.slice(1) };
        return entry.pattern?.kind === "mapPattern" ? entry.pattern.entries : [];
      });
      const [{ pattern, fallback }] = own;
      if (inner.length > 0) return plainField(name, { kind: "shape", fields: this.ofEntries(inner), isOpen: true });
      const hasDefault = fallback !== null || pattern?.kind === "repeatedPattern";
      return { ...plainField(name, this.ofPattern(pattern)), hasDefault, literalDefault: literalOf(fallback) };
    });
  }
}
