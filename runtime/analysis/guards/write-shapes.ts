// What an update or a delete is for, as far as its clauses tell.

import { namesExpiry } from "../../values/time-units.ts";
import type { Clauses, Phrase } from "../database/clauses.ts";

/** Whether a store adds to its own column or takes from it, as `n = n - ?` does. */
export function signOf({ column, value: { words } }: Clauses["stores"][number]): "+" | "-" | null {
  return words[0] === column && (words[1] === "+" || words[1] === "-") ? words[1] : null;
}

/** Takes from a column only if enough is there. */
export const withdraws = ({ stores, where }: Clauses): boolean =>
  stores.some((store) => signOf(store) === "-" && where.flat().some(({ text }) => text.includes(`${store.column} >`)));

/** Sets a column only if it has not been set yet, as in `set used = 1 where code = ? and used = 0`. */
export function claims({ verb, stores, where }: Clauses): boolean {
  const column = verb === "update" ? stores[0]?.column : null;
  const unset = [`not ${column}`, ...["is null", "= 0", "= false", "= ''"].map((test) => `${column} ${test}`)];
  return where.flat().some(({ text }) => unset.some((test) => text.includes(test)));
}

export interface Move {
  readonly table: string;
  readonly column: string;
  readonly sign: string;
  readonly amount: Phrase;
}

/** The amounts that an update adds to its columns, or takes off. A step of 1 is more likely a counter, whose row may be gone. */
export const movesOf = ({ verb, written, stores }: Clauses): Move[] =>
  stores.flatMap((store) => {
    const [sign, { words }] = [signOf(store), store.value];
    const isMove = verb === "update" && sign !== null && words.length === 3 && words[2] !== "1";
    return isMove ? { table: `${written}`, column: `${store.column}`, sign, amount: store.value } : [];
  });

/** The first of them, if it is made on one row. */
export const moveOf = (write: Clauses): Move | undefined =>
  write.where[0]?.[0].words[1] === "=" || picksOneRow(write) ? movesOf(write)[0] : undefined;

export const areOpposite = (one: Move, other: Move | undefined): boolean =>
  other?.table === one.table && other.column === one.column && other.sign !== one.sign;

export const changesSome = ({ verb, where }: Clauses): boolean =>
  (verb === "update" || verb === "delete") && where.some((conditions) => conditions.length > 1);

/** A delete or a change of an amount, with no subquery that might test the owner again. */
export const followsOn = ({ verb, stores, whole }: Clauses): boolean =>
  (verb === "delete" || (verb === "update" && stores.some(signOf))) && !whole.words.includes("select");

/** Whether it picks one row by a key, and not all of someone's rows, of which there may rightly be none. */
export const picksOneRow = ({ where }: Clauses): boolean =>
  where.flat().some(({ text }) => /^(?:id|code|token|key|number|reference) = /.test(text));

const RECORDS_ATTEMPTS = /(?:^|_)audits?(?:_|$)|^(?:(?:access|auth|event|failed|login|sign_?in)_)?(?:logs?|attempts)$/;

/** Whether it notes an attempt, or sweeps out rows that are past their time. */
export function isHousekeeping(write: Clauses): boolean {
  const { verb, written, where } = write;
  const isPastItsTime = ({ words }: Phrase) => namesExpiry(words[0]) && words[1] === "<";
  if (verb === "insert") return RECORDS_ATTEMPTS.test(`${written}`);
  return verb === "delete" && where.length > 0 && where.every((conditions) => conditions.some(isPastItsTime));
}

export const skipsDuplicates = ({ verb, whole }: Clauses): boolean =>
  verb === "insert" && /^insert or ignore |do nothing/.test(whole.text);
