// A form's flat texts, as the value that a declared type describes. `lines[0][qty]=2` gives `{ lines: [{ qty: 2 }] }`.

import { type ScalarKind, textToScalar } from "./conversions.ts";
import { isList, itemsOf } from "./list.ts";
import { entriesOf, isMap, mapFrom } from "./map.ts";
import { optionsOf, type Type } from "./types.ts";
import type { Value, ValueMap } from "./value.ts";

const SCALAR_KINDS: readonly string[] = ["int", "float", "num", "dec", "bool", "str", "date"];

/** Deeper brackets are left in the name, which then fits no field. */
const MAX_DEPTH = 16;

/** Undefined for a blank where no text is wanted. What will not convert stays, for the pattern or the type to refuse. */
export function convertedText(value: Value | undefined, kinds: readonly ScalarKind[]): Value | undefined {
  if (typeof value !== "string" || kinds.length === 0) return value;
  const trimmed = value.trim();
  for (const kind of kinds) {
    const scalar = textToScalar(kind === "str" ? value : trimmed, kind);
    if (scalar !== null) return scalar;
  }
  return trimmed === "" ? undefined : value;
}

export const scalarKindsOf = (type: Type): ScalarKind[] =>
  optionsOf(type).flatMap(({ kind }) => (SCALAR_KINDS.includes(kind) ? [kind as ScalarKind] : []));

export const hasNumberWithComma = (value: Value | undefined): boolean =>
  typeof value === "string"
    ? /^[+-]?(?:\d[\d. ]*)?,\d[\d,.]*$/.test(value.trim())
    : value !== undefined && isList(value) && itemsOf(value).some(hasNumberWithComma);

export const WITHOUT_COMMA = ": write it with no comma, and with a point before any decimals";

/** All that was sent under one name, or under names that go on from it with brackets. */
export class FormNode {
  private value: Value | undefined;
  private readonly parts = new Map<string, FormNode>();
  /** Set once it has been read as a list: its items, of which a form may have skipped some numbers. */
  private items: FormNode[] | null = null;

  /** `repeats` gives every value that was sent under a name, of which a map of fields holds only the last. */
  constructor(
    readonly name: string,
    private readonly repeats: (name: string, last: Value) => readonly Value[],
  ) {}

  /** Takes a form's map of fields, or data that is nested already. */
  holding(value: Value): this {
    this.value = value;
    return this;
  }

  fill(fields: ValueMap): this {
    for (const [name, value] of entriesOf(fields)) {
      const keys = /^[^[\]]+(?:\[[^[\]]+\])*(?:\[\])?$/.test(name) ? name.split(/[[\]]+/, MAX_DEPTH + 1) : [name];
      let node: FormNode = this;
      for (const key of keys) if (key !== "") node = node.part(key);
      node.value = value;
    }
    return this;
  }

  part(key: string): FormNode {
    const part = this.parts.get(key) ?? new FormNode(this.name === "" ? key : `${this.name}[${key}]`, this.repeats);
    this.parts.set(key, part);
    return part;
  }

  /** The node that a path in the converted value leads to. Several values of one name share their node's name. */
  at(path: readonly (string | number)[]): FormNode {
    return path.reduce<FormNode>(
      (node, step) => (typeof step === "number" ? (node.items?.[step] ?? node) : node.part(step)),
      this,
    );
  }

  get sent(): Value | undefined {
    return this.value;
  }

  /** Undefined if nothing, or a blank, was sent. */
  convert(type: Type): Value | undefined {
    const options = optionsOf(type);
    const list = options.find((option) => option.kind === "list");
    const shapes = options.filter((option) => option.kind === "shape");
    const isNested = this.parts.size > 0 || isMap(this.value);
    if (shapes.length > 0 && isNested) {
      if (isMap(this.value)) this.fill(this.value);
      const fields = shapes
        .flatMap(({ fields }) => fields)
        .map(({ name, type }) => [name, this.part(name).convert(type)] as const);
      return mapFrom(fields.filter((entry): entry is [string, Value] => entry[1] !== undefined));
    }
    // A form has no way to send an empty list.
    if (list && this.value !== null)
      return this.readItems().map((item) => item.convert(list.item ?? { kind: "any" }) ?? null);
    const isChoice = options.some(({ kind }) => kind === "literal");
    return isChoice && this.value === "" && !options.some((one) => one.kind === "literal" && one.text === "")
      ? undefined
      : convertedText(this.value, scalarKindsOf(type));
  }

  private readItems(): FormNode[] {
    const { value, parts } = this;
    if (value === undefined) {
      const numbered = [...parts].sort(([a], [b]) => Number(a) - Number(b) || 0);
      this.items = numbered.map(([, part]) => part);
    } else if (isList(value)) {
      this.items = itemsOf(value).map((item, index) =>
        new FormNode(`${this.name}[${index}]`, this.repeats).holding(item),
      );
    } else {
      // An item is one value, even where the type would take a list again.
      this.items = this.repeats(this.name, value).map((item) => new FormNode(this.name, () => []).holding(item));
    }
    return this.items;
  }
}
