import type { Builtin } from "../../builtins/declare.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { FunctionNode, Type } from "../../syntax/ast.ts";
import { parseDeclaredType } from "../../syntax/declared-type.ts";
import { isOptional } from "../../syntax/types.ts";
import type { ViewParameter } from "../../values/views.ts";

export interface SignatureParam {
  readonly name: string;
  readonly type: Type;
  readonly optional: boolean;
  /** It takes any number of arguments, none included. */
  readonly rest: boolean;
}

export const isRequired = ({ optional, rest }: SignatureParam): boolean => !optional && !rest;

/** A call may leave out a required parameter of type `any`, which then reads as null. */
export const isAny = ({ type }: SignatureParam): boolean => type.kind === "kindType" && type.name === "any";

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

/** Each parameter of a view, with what it gets from a tag that lacks its attribute. */
export const viewParameters = (fn: FunctionNode): ViewParameter[] =>
  fn.params.map(({ name, type, fallback }) => [
    name,
    fallback ? "default" : name === "children" || isOptional(type) ? "null" : "missing",
  ]);
