import { Dec } from "../../../values/dec.ts";

// A dec that SQL has computed travels through its statement as text that sorts as the number does. SQLite's own
// comparing, sorting, grouping and `union` are then right with no further help.
//
//   -12.50 is "N497874~  "      0.0 is "O "      12.50 is "P502125  "
//
// After the sign's letter come the number of whole digits (plus 500) and the digits without trailing zeros. Both are
// complemented for a negative number. One space follows for each decimal of the scale, which `collate rtrim` ignores.

const BIAS = 500;

const complement = (digits: string) => digits.replace(/\d/g, (digit) => `${9 - Number(digit)}`);

export function toSortable({ coefficient, scale }: Dec): string {
  const padding = " ".repeat(scale);
  if (coefficient === 0n) return `O${padding}`;
  const digits = `${coefficient < 0n ? -coefficient : coefficient}`;
  if (digits.length >= BIAS || scale >= BIAS) throw new Error(`a dec in SQL has grown to ${BIAS} digits: round it`);
  const body = `${digits.length - scale + BIAS}`.padStart(3, "0") + digits.replace(/0+$/, "");
  return coefficient < 0n ? `N${complement(body)}~${padding}` : `P${body}${padding}`;
}

export function fromSortable(text: string): Dec {
  const trimmed = text.trimEnd();
  const scale = text.length - trimmed.length;
  if (trimmed === "O") return new Dec(0n, scale);
  const isNegative = text[0] === "N";
  const body = isNegative ? complement(trimmed.slice(1, -1)) : trimmed.slice(1);
  const magnitude = BigInt(body.slice(3).padEnd(Number(body.slice(0, 3)) - BIAS + scale, "0"));
  return new Dec(isNegative ? -magnitude : magnitude, scale);
}
