import { type Builtin, type Option, type Parameter, signatureText } from "#language";

/** The groups of the pages about syntax, which come before the builtins' groups in the reference. */
export const SYNTAX_GROUPS = ["Declarations", "Control flow", "Operators", "Values and patterns"] as const;

/** A parameter, or one option of a parameter that is a map of them. */
export interface ParameterRow {
  readonly name: string;
  readonly optionOf?: string;
  readonly type: string;
  /** Whole sentences, with names between backticks. */
  readonly about: string;
}

/** A builtin's declaration without its code, which the pages have no use for. */
export interface Listing {
  readonly name: string;
  readonly group: string;
  /** What follows the name: `(text: str) -> str`, or `: float` for a constant. */
  readonly signature: string;
  readonly parameters: readonly ParameterRow[];
  readonly summary: string;
  readonly isConstant: boolean;
  readonly effects: readonly string[];
  readonly where: Builtin["where"];
}

function sentences({ about, default: usual, range }: Option | (Parameter & { range?: undefined })): string {
  const limits = range && range[1] < Number.MAX_SAFE_INTEGER && `From ${range[0]} to ${range[1]}`;
  return [about, limits, usual && `Default: ${usual}`]
    .flatMap((text) => (text ? `${text.replace(/\.$/, "")}.` : []))
    .join(" ");
}

function parameterRows({ parameters = {} }: Builtin): ParameterRow[] {
  const all = Object.entries(parameters);
  return all.flatMap(([name, parameter]) => {
    // Options that may stand in either of two places are listed once, under the later.
    const isLast = all.findLast(([, other]) => other.options === parameter.options)?.[0] === name;
    const options = Object.entries((isLast && parameter.options) || {});
    return [
      { name, type: parameter.type, about: sentences(parameter) },
      ...options.map(([key, option]) => ({ name: key, optionOf: name, type: option.type, about: sentences(option) })),
    ];
  });
}

export const catalogueOf = (builtins: ReadonlyMap<string, Builtin>): Listing[] =>
  [...builtins.values()].map((builtin) => ({
    name: builtin.name,
    group: builtin.group,
    signature: signatureText(builtin).slice(builtin.name.length),
    parameters: parameterRows(builtin),
    summary: builtin.summary,
    isConstant: "constant" in builtin,
    effects: builtin.effects ?? [],
    where: builtin.where,
  }));
