import type { Builtin } from "../runtime/builtins/declare.ts";

/** A builtin's declaration without its code, which the pages have no use for. */
export interface Listing {
  readonly name: string;
  readonly group: string;
  /** What follows the name: `(str) -> str`, or `: float` for a constant. */
  readonly signature: string;
  readonly summary: string;
  readonly isConstant: boolean;
  readonly effects: readonly string[];
  readonly where: Builtin["where"];
}

export const catalogueOf = (builtins: ReadonlyMap<string, Builtin>): Listing[] =>
  [...builtins.values()].map((builtin) => ({
    name: builtin.name,
    group: builtin.group,
    signature: "constant" in builtin ? `: ${builtin.signature}` : builtin.signature,
    summary: builtin.summary,
    isConstant: "constant" in builtin,
    effects: builtin.effects ?? [],
    where: builtin.where,
  }));
