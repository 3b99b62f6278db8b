import { sqlStateOf } from "./errors.ts";
import { OID } from "./values.ts";

export interface ParameterTypes {
  /** The types that are sent to the server. */
  readonly declared: readonly number[];
  /** The types that the server settles on. */
  readonly actual: readonly number[];
}

type Describe = (declared: readonly number[]) => Promise<readonly number[]>;

/**
 * The SQLSTATEs that a wrongly typed parameter causes: an unknown or ambiguous function or operator, or a failed cast.
 */
const TYPE_MISMATCH = /^(42883|42725|42804|42846|42P08)$/;
const UNDETERMINED = "42P18";

/** The most placeholders whose own type is tried one at a time, since each try costs a round trip. */
const MOST_TRIED_SINGLY = 16;

/** A placeholder that nothing gives a type, as in `? is null`, is text. */
async function describeFully(describe: Describe, declared: readonly number[]): Promise<ParameterTypes> {
  try {
    return { declared, actual: await describe(declared) };
  } catch (thrown) {
    if (sqlStateOf(thrown) !== UNDETERMINED) throw thrown;
    const index = Number(/\$(\d+)/.exec((thrown as { payload: string }).payload)?.[1]) - 1;
    if (declared[index] !== OID.inferred) throw thrown;
    return describeFully(describe, declared.with(index, OID.text));
  }
}

/**
 * A value keeps its own type where the statement allows that, so `select ?` gives an int back as an int. Where it
 * does not, as for an int compared with a text column, the value is converted to the type that the server infers.
 */
export async function findParameterTypes(describe: Describe, own: readonly number[]): Promise<ParameterTypes> {
  let mismatch: unknown;
  const attempt = (declared: readonly number[]) =>
    describeFully(describe, declared).catch((thrown) => {
      if (!TYPE_MISMATCH.test(sqlStateOf(thrown))) throw thrown;
      mismatch ??= thrown;
      return null;
    });
  const exact = await attempt(own);
  if (exact) return exact;
  // Many functions and operators take a 4-byte int alone, and the server never narrows one by itself.
  const narrow = own.map((type) => (type === OID.int8 ? OID.int4 : type));
  let best = (await attempt(own.map(() => OID.inferred))) ?? (await attempt(narrow));
  if (best === null) throw mismatch;
  const typed = [...own.keys()].filter((index) => own[index] !== OID.inferred);
  for (const index of typed.slice(0, MOST_TRIED_SINGLY)) {
    if (best.actual[index] !== own[index]) best = (await attempt(best.declared.with(index, own[index]))) ?? best;
  }
  return best;
}
