// Values cross QuickJS's boundary as JSON, because a raw string is cut at its first NUL.

/** What JSON lacks travels as a list that opens with this. So does the mark itself, if it is ever data. */
const MARK = "\0";

function marked(value: unknown): unknown {
  if (typeof value === "bigint") return [MARK, "bigint", `${value}`];
  if (typeof value === "number" && !Number.isFinite(value)) return [MARK, "number", `${value}`];
  if (value === MARK) return [MARK, "mark"];
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Uint8Array) return [MARK, "bytes", Array.from(value)];
  if (Array.isArray(value)) return value.map(marked);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, marked(item)]));
}

function unmarked(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unmarked(item)]));
  if (value[0] !== MARK) return value.map(unmarked);
  const [, kind, content] = value;
  if (kind === "bigint") return BigInt(content);
  if (kind === "number") return Number(content);
  return kind === "bytes" ? Uint8Array.from(content) : MARK;
}

export const pack = (value: unknown): string => JSON.stringify(marked(value ?? null));

export function unpack<T>(text: string): T {
  const value = JSON.parse(text);
  return (text.includes("\\u0000") ? unmarked(value) : value) as T;
}
