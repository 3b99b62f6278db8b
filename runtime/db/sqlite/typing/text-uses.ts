// The places where a statement is given text and wants a number or a bool. `text-values.ts` finds and converts them.

export type Wanted = "ints" | "floats" | "bools";

interface Use {
  readonly placeholder: number;
  readonly wants: Wanted;
  /** Texts that the statement may deal with before they get there, as `nullif(?, '')` does. */
  readonly spared: readonly string[];
}

/** A placeholder that is compared with numbers or with bools. */
export interface Comparison extends Use {
  /** Whether it asks which is greater, and not just whether they are equal. */
  readonly isOrdering: boolean;
}

/** A placeholder whose value goes into a column that is not for text, by itself or by way of arithmetic. */
export interface Destination extends Use {
  /** Such as "orders.qty". */
  readonly column: string;
  readonly holds: Wanted;
}

/** A placeholder whose value becomes a row's primary key, or a part of it. */
export interface KeyValue {
  readonly placeholder: number;
  readonly column: string;
}

export interface TextUses {
  readonly comparisons: readonly Comparison[];
  readonly destinations: readonly Destination[];
  readonly keys: readonly KeyValue[];
}
