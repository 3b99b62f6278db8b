import type { Type } from "./ast.ts";
import { isOptional } from "./types.ts";

/** A type as a program would write it, less a record's defaults. */
export function printType(type: Type): string {
  switch (type.kind) {
    case "kindType":
      return type.payload ? `${type.name}(${printType(type.payload)})` : type.name;
    case "namedType":
      return type.name;
    case "stringType":
      return JSON.stringify(type.value);
    case "listType":
      return `list<${printType(type.item)}>`;
    case "recordType": {
      const fields = type.fields.map((field) => `${field.name}: ${printType(field.type)}`);
      return fields.length === 0 ? "{}" : `{ ${fields.join(", ")} }`;
    }
    case "unionType": {
      const [first, second] = type.options;
      return type.options.length === 2 && isOptional(second)
        ? `${printType(first)}?`
        : type.options.map(printType).join(" | ");
    }
  }
}
