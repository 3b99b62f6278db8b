import type { RecordField, Type as WrittenType } from "../../syntax/ast.ts";
import type { Field, NamedType, Type } from "../../values/types.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";

/** Turns written types into the data that a running program has of them, without descriptions and default values. */
export class TypeReader {
  private readonly known = new Map<string, NamedType>();

  constructor(private readonly analysis: ProgramAnalysis) {}

  named(name: string): NamedType {
    const known = this.known.get(name);
    if (known) return known;
    const type: NamedType = { kind: "named", name, description: null, definition: null };
    this.known.set(name, type);
    const written = this.analysis.names.types.get(name)?.type;
    if (written) type.definition = this.read(written);
    return type;
  }

  protected field({ name, type, fallback }: RecordField): Field {
    return { name, type: this.read(type), description: null, hasDefault: fallback !== null };
  }

  read(type: WrittenType): Type {
    switch (type.kind) {
      case "kindType":
        return (type.name === "list" ? { kind: "list", item: null } : { kind: type.name }) as Type;
      case "stringType":
        return { kind: "literal", text: type.value };
      case "listType":
        return { kind: "list", item: this.read(type.item) };
      case "unionType":
        return { kind: "union", options: type.options.map((option) => this.read(option)) };
      case "namedType":
        return this.named(type.name);
      case "recordType":
        return { kind: "shape", fields: type.fields.map((field) => this.field(field)) };
    }
  }
}
