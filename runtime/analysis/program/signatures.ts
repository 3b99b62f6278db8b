import type { Builtin } from "../../builtins/declare.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Type } from "../../syntax/ast.ts";
import { parseDeclaredType } from "../../syntax/declared-type.ts";

export interface SignatureParam {
  readonly name: string;
  readonly type: Type;
  readonly optional: boolean;
  /** It takes any number of arguments, none included. */
  readonly rest: boolean;
}

/** A declaration's parameters and result, with their types parsed. */
export interface Signature {
  /** Null for a constant such as `math.pi`. */
  readonly params: readonly SignatureParam[] | null;
  readonly result: Type;
}

function parse({ parameters, result }: Builtin): Signature {
  const params = Object.entries(parameters ?? {}).map(([name, parameter]) => ({
    name,
    type: parseDeclaredType(parameter.type),
    optional: !parameter.rest && (parameter.optional ?? parameter.default !== undefined),
    rest: parameter.rest ?? false,
  }));
  return { params: parameters ? params : null, result: parseDeclaredType(result ?? "any") };
}

const parsed = new WeakMap<Builtin, Signature>();

export const signatureOf = (builtin: Builtin): Signature => getOrAdd(parsed, builtin, parse);

/** What the declaration says of each function that the builtin takes. */
export const callbacksOf = ({ parameters = {} }: Builtin) =>
  Object.values(parameters).flatMap(({ callback }) => callback ?? []);

/** Whether the builtin keeps a function to call after it has returned, as `every` does. */
export const keepsCallback = (builtin: Builtin): boolean => callbacksOf(builtin).some(({ runs }) => runs === "later");
