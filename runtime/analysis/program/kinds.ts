import type { Builtin } from "../../builtins/declare.ts";
import { intrinsicOf } from "../../builtins/intrinsics.ts";
import type { BinaryOperator, Logical, Type, TypeDef, TypeWord } from "../../syntax/ast.ts";
import { signatureOf } from "./signatures.ts";

/**
 * The set of kinds that a value can have at run time, as bits. Unlike the checker's types these are never a guess:
 * emitted code leaves out the tests that they make needless.
 */
export type Kinds = number;

export const NULL = 1;
export const BOOL = 2;
/** An int held as a JavaScript number. */
export const SMALL = 4;
export const BIG = 8;
export const FLOAT = 16;
export const DEC = 32;
export const STR = 64;
export const LIST = 128;
export const MAP = 256;
export const FN = 512;
export const HTML = 1024;
export const RESPONSE = 2048;
export const BYTES = 4096;
export const ERROR = 8192;

export const INT = SMALL | BIG;
export const NUM = INT | FLOAT;
export const ANY = 2 * ERROR - 1;

export const isOnly = (kinds: Kinds, allowed: Kinds): boolean => (kinds & ~allowed) === 0;

export const WORD_KINDS: Record<TypeWord, Kinds> = {
  null: NULL,
  bool: BOOL,
  int: INT,
  float: NUM,
  dec: DEC,
  num: NUM,
  str: STR,
  bytes: BYTES,
  date: STR,
  list: LIST,
  map: MAP,
  html: HTML,
  fn: FN,
  response: RESPONSE,
  error: ERROR,
  any: ANY,
};

/** The kinds that an annotation lets through. */
export function typeKinds(type: Type, types?: ReadonlyMap<string, TypeDef>): Kinds {
  switch (type.kind) {
    case "kindType":
      return WORD_KINDS[type.name];
    case "stringType":
      return STR;
    case "listType":
      return LIST;
    case "recordType":
      return MAP;
    case "unionType":
      return type.options.reduce((kinds, option) => kinds | typeKinds(option, types), 0);
    case "namedType":
      return types?.get(type.name)?.type.kind === "recordType" ? MAP : ANY;
  }
}

export function binaryKinds(operator: BinaryOperator, left: Kinds, right: Kinds): Kinds {
  if (left === 0 || right === 0) return 0;
  if (operator === "..") return LIST;
  if (!"+-*/%".includes(operator)) return BOOL;
  const meets = (one: Kinds, other: Kinds) => (left & one && right & other) || (left & other && right & one);
  let kinds = 0;
  if (meets(INT, INT)) kinds |= operator === "/" ? NUM : operator === "%" && !meets(BIG, BIG) ? SMALL : INT;
  if (meets(FLOAT, NUM)) kinds |= FLOAT;
  if (meets(DEC, DEC | INT)) kinds |= DEC;
  if (meets(MAP, MAP) && "+-".includes(operator)) kinds |= MAP | ERROR;
  if (operator === "+") kinds |= ((left | right) & STR) | (left & right & (LIST | BYTES));
  return kinds;
}

export const negatedKinds = (kinds: Kinds): Kinds => kinds & (NUM | DEC);

/** The kinds of its left side that `&&`, `||` or `??` may give as its own value. */
export const keptKinds = (operator: Logical["operator"]): Kinds =>
  operator === "&&" ? NULL | BOOL | ERROR : ~(NULL | ERROR);

/**
 * Like `WORD_KINDS`, except for `float`. An annotation `float` lets an int through, but a builtin's result, a pattern
 * and a column of that type never give one.
 */
export const EXACT_KINDS: Record<TypeWord, Kinds> = { ...WORD_KINDS, float: FLOAT };

export function exactKinds(type: Type): Kinds {
  if (type.kind === "unionType") return type.options.reduce((kinds, option) => kinds | exactKinds(option), 0);
  return type.kind === "kindType" ? EXACT_KINDS[type.name] : typeKinds(type);
}

/** What a builtin can give for a first argument of these kinds. Most may pass on errors that they do not declare. */
export function builtinKinds(builtin: Builtin, first: Kinds): Kinds {
  switch (intrinsicOf(builtin)) {
    case "len":
      return SMALL;
    case "set":
      return (first & LIST) | (first & (MAP | NULL) && MAP | ERROR);
    case "abs":
      return negatedKinds(first);
    case "floor":
    case "ceil":
      return (first & NUM && INT) | (first & (FLOAT | DEC));
    case "float":
      return isOnly(first, NUM) ? FLOAT : FLOAT | ERROR;
    default:
      return builtin.exactResult ? exactKinds(signatureOf(builtin).result) : ANY;
  }
}
