import type { NamedType, Type } from "../../syntax/ast.ts";
import { append } from "../graph/graph.ts";
import {
  ANY,
  BOOL,
  BYTES,
  DEC,
  ERROR,
  FLOAT,
  FN,
  HTML,
  INT,
  type Kinds,
  LIST,
  MAP,
  NULL,
  RESPONSE,
  STR,
  WORD_KINDS,
} from "../program/kinds.ts";

/** A type that is computed on first use, since a record may hold itself. */
export type Lazy = () => StaticType;

/** What the checker knows of a value. Each detail is about one of its kinds, and is absent when it is not known. */
export interface StaticType {
  readonly kinds: Kinds;
  readonly item?: Lazy;
  /** All the fields that the map can have. */
  readonly fields?: ReadonlyMap<string, Lazy>;
  /** Set when it is one of several maps, not all of which have every field. */
  readonly mayLackFields?: boolean;
  /** Set when it may come from a query: a row, one of its columns, or a column that is a primary or foreign key. */
  readonly stored?: "row" | "column" | "key";
  /** All the texts that the str can be. */
  readonly texts?: readonly string[];
  readonly payload?: Lazy;
}

export const UNKNOWN: StaticType = { kinds: ANY };
export const NOTHING: StaticType = { kinds: 0 };

export const ofKinds = (kinds: Kinds): StaticType => ({ kinds });

export function lazy(make: Lazy): Lazy {
  let made: StaticType | undefined;
  return () => {
    if (made === undefined) {
      // A recursive request, made while the type is being computed, gets UNKNOWN.
      made = UNKNOWN;
      made = make();
    }
    return made;
  };
}

const MAX_TEXTS = 32;

export function union(types: readonly StaticType[]): StaticType {
  if (types.length === 1) return types[0];
  /** Merges one detail, such as the item type. It is known only if every type of that kind has it. */
  const merged = <T>(
    kind: Kinds,
    detailOf: (type: StaticType) => T | undefined,
    merge: (all: T[]) => T | undefined,
  ) => {
    const all = new Set(types.filter(({ kinds }) => kinds & kind).map(detailOf));
    if (all.size === 0 || all.has(undefined)) return undefined;
    return all.size === 1 ? [...all][0] : merge([...all] as T[]);
  };
  const fields = merged(MAP, (type) => type.fields, mergeFields);
  const stored = types.map((type) => type.stored);
  return {
    kinds: types.reduce((kinds, type) => kinds | type.kinds, 0),
    item: merged(LIST, (type) => type.item, joined),
    fields,
    mayLackFields: types.some((type) => type.kinds & MAP && (type.mayLackFields || type.fields?.size !== fields?.size)),
    stored: stored.includes("row") ? "row" : stored.includes("column") ? "column" : stored.find(Boolean),
    texts: merged(STR, (type) => type.texts, mergeTexts),
    payload: merged(ERROR, (type) => type.payload, joined),
  };
}

const joined = (parts: readonly Lazy[]): Lazy => lazy(() => union(parts.map((part) => part())));

function mergeFields(maps: readonly ReadonlyMap<string, Lazy>[]): ReadonlyMap<string, Lazy> {
  const byName = new Map<string, Lazy[]>();
  for (const fields of maps) for (const [name, field] of fields) append(byName, name, field);
  return new Map([...byName].map(([name, fields]) => [name, joined(fields)]));
}

function mergeTexts(lists: (readonly string[])[]): readonly string[] | undefined {
  const texts = [...new Set(lists.flat())];
  return texts.length <= MAX_TEXTS ? texts : undefined;
}

export const restricted = (type: StaticType, kinds: Kinds): StaticType => ({ ...type, kinds: type.kinds & kinds });

export const itemType = (type: StaticType): StaticType => (type.kinds & LIST ? (type.item?.() ?? UNKNOWN) : NOTHING);

const MAX_ROW_DEPTH = 3;

/** Whether the type is a database row, or a list or map with one not far inside. */
export function holdsRows({ kinds, stored, item, fields }: StaticType, depth = 0): boolean {
  if (stored === "row" && kinds & MAP && fields) return true;
  if (depth > 0 && stored) return true;
  const inner = [...(kinds & LIST && item ? [item] : []), ...(kinds & MAP && fields ? fields.values() : [])];
  return depth < MAX_ROW_DEPTH && inner.some((type) => holdsRows(type(), depth + 1));
}

/** What a written type says of its values. `written` reads the types inside it. */
export function fromWritten(type: Exclude<Type, NamedType>, written: (inner: Type) => StaticType): StaticType {
  const inner = (one: Type) => () => written(one);
  switch (type.kind) {
    case "kindType":
      return { kinds: WORD_KINDS[type.name], payload: type.payload && inner(type.payload) };
    case "stringType":
      return { kinds: STR, texts: [type.value] };
    case "listType":
      return { kinds: LIST, item: inner(type.item) };
    case "recordType":
      return { kinds: MAP, fields: new Map(type.fields.map((field) => [field.name, inner(field.type)])) };
    case "unionType":
      return union(type.options.map(written));
  }
}

const KIND_NAMES: [Kinds, string][] = [
  [BOOL, "a bool"],
  [INT, "an int"],
  [FLOAT, "a float"],
  [DEC, "a dec"],
  [STR, "a str"],
  [BYTES, "bytes"],
  [LIST, "a list"],
  [MAP, "a map"],
  [FN, "a function"],
  [HTML, "html"],
  [RESPONSE, "a response"],
  [ERROR, "an error value"],
  [NULL, "null"],
];

/** The type in words, such as "an int or null". */
export function describe({ kinds }: StaticType): string {
  const shown = kinds === ERROR ? kinds : kinds & ~ERROR;
  const names = KIND_NAMES.filter(([kind]) => shown & kind).map(([, name]) => name);
  return names.length > 4 ? "a value" : names.join(" or ");
}
