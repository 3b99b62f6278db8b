import type { Type, TypeDef } from "../../syntax/ast.ts";
import {
  ANY,
  BOOL,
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
} from "../execution/kinds.ts";

/** Worked out on need, since a record may hold itself. */
export type Lazy = () => StaticType;

/** What the checker knows of a value. Each detail is about one of its kinds, and is absent when it is not known. */
export interface StaticType {
  readonly kinds: Kinds;
  readonly item?: Lazy;
  /** All the fields that the map can have. */
  readonly fields?: ReadonlyMap<string, Lazy>;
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
      // Asked for again while it is being made, it is simply not known.
      made = UNKNOWN;
      made = make();
    }
    return made;
  };
}

const MAX_TEXTS = 32;

export function union(types: readonly StaticType[]): StaticType {
  if (types.length === 1) return types[0];
  /** A detail is known only if every type of that kind has it. */
  const details = <T>(kind: Kinds, detailOf: (type: StaticType) => T | undefined): T[] | undefined => {
    const all = types.filter(({ kinds }) => kinds & kind).map(detailOf);
    return all.length > 0 && !all.includes(undefined) ? (all as T[]) : undefined;
  };
  const joined = (parts: Lazy[] | undefined) => parts && lazy(() => union(parts.map((part) => part())));
  const maps = details(MAP, (type) => type.fields);
  const byName = new Map<string, Lazy[]>();
  for (const [name, field] of maps?.flatMap((fields) => [...fields]) ?? []) {
    if (!byName.get(name)?.push(field)) byName.set(name, [field]);
  }
  const texts = details(STR, (type) => type.texts)?.flat();
  return {
    kinds: types.reduce((kinds, type) => kinds | type.kinds, 0),
    item: joined(details(LIST, (type) => type.item)),
    fields: maps && new Map([...byName].map(([name, fields]) => [name, joined(fields) as Lazy])),
    texts: texts && texts.length <= MAX_TEXTS ? texts : undefined,
    payload: joined(details(ERROR, (type) => type.payload)),
  };
}

export const restricted = (type: StaticType, kinds: Kinds): StaticType => ({ ...type, kinds: type.kinds & kinds });

export const itemType = (type: StaticType): StaticType => (type.kinds & LIST ? (type.item?.() ?? UNKNOWN) : NOTHING);

/** What a written type says of its values. */
export function fromWritten(type: Type, types: ReadonlyMap<string, TypeDef>, seen: readonly string[] = []): StaticType {
  const inner = (one: Type) => lazy(() => fromWritten(one, types));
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
      return union(type.options.map((option) => fromWritten(option, types, seen)));
    case "namedType": {
      const definition = seen.includes(type.name) ? undefined : types.get(type.name);
      return definition ? fromWritten(definition.type, types, [...seen, type.name]) : UNKNOWN;
    }
  }
}

const KIND_NAMES: [Kinds, string][] = [
  [BOOL, "a bool"],
  [INT, "an int"],
  [FLOAT, "a float"],
  [DEC, "a dec"],
  [STR, "a str"],
  [LIST, "a list"],
  [MAP, "a map"],
  [FN, "a function"],
  [HTML, "html"],
  [RESPONSE, "a response"],
  [ERROR, "an error value"],
  [NULL, "null"],
];

/** "an int or null" */
export function describe({ kinds }: StaticType): string {
  const shown = kinds === ERROR ? kinds : kinds & ~ERROR;
  const names = KIND_NAMES.filter(([kind]) => shown & kind).map(([, name]) => name);
  return names.length > 4 ? "a value" : names.join(" or ");
}
