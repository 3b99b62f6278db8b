// What an update or a delete is for, as far as its clauses tell.

import { namesTime } from "../../values/time-units.ts";
import type { Clauses, Phrase } from "../database/clauses.ts";
import type { Part } from "../flow/parts.ts";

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
  /** What fills the placeholder, if the amount is one. */
  readonly amount?: Part;
}

/** The amount that it adds to a column of one row, or takes off. A step of 1 is more likely a counter, whose row may be gone. */
export function moveOf({ verb, written, stores, where }: Clauses): Move | null {
  const store = stores.find((one) => signOf(one) && one.value.words.length === 3 && one.value.words[2] !== "1");
  const given = store?.value.values[0]?.of;
  if (verb !== "update" || !store || (given?.kind === "int" && given.value === 1n) || where[0]?.[0].words[1] !== "=")
    return null;
  return { table: `${written}`, column: `${store.column}`, sign: store.value.words[1], amount: store.value.values[0] };
}

export const changesSome = ({ verb, where }: Clauses): boolean =>
  (verb === "update" || verb === "delete") && where.some((conditions) => conditions.length > 1);

/** A delete or a change of an amount, with no subquery that might test the owner again. */
export const followsOn = ({ verb, stores, whole }: Clauses): boolean =>
  (verb === "delete" || (verb === "update" && stores.some(signOf))) && !whole.words.includes("select");

/** Whether it picks one row by a key, and not all of someone's rows, of which there may rightly be none. */
export const picksOneRow = ({ where }: Clauses): boolean =>
  where.flat().some(({ text }) => /^(?:id|code|token|key|number|reference) = /.test(text));

const RECORDS_ATTEMPTS = /audit|(?:^|_)(?:logs?|attempts)$/;

const skipsDuplicates = ({ verb, whole }: Clauses): boolean =>
  verb === "insert" && /^insert or ignore |do nothing/.test(whole.text);

/**
 * Whether a write is right to keep however the work ends: it notes an attempt or a webhook's event, sweeps out rows that are
 * past their time, or makes sure of a row that the statements `after` it use.
 */
export function isHousekeeping(write: Clauses, after: readonly Clauses[]): boolean {
  const { verb, written, where } = write;
  const isPastItsTime = ({ words }: Phrase) => namesTime(words[0]) && words[1] === "<";
  if (verb === "delete") return where.length > 0 && where.every((conditions) => conditions.some(isPastItsTime));
  if (!skipsDuplicates(write)) return verb === "insert" && RECORDS_ATTEMPTS.test(`${written}`);
  return (
    /events|webhooks/.test(`${written}`) || after.some((other) => other.verb === "update" && other.written === written)
  );
}
