import { namesFields } from "../analysis/program/outgoing.ts";
import type { Conversion } from "../context/request-patterns.ts";
import type { EntryPattern, MapPattern, Pattern, Type } from "../syntax/ast.ts";
import type { ScalarKind } from "../values/conversions.ts";
import type { Body } from "./body.ts";
import { literal } from "./operand.ts";
import { entryAt, type Matching, matchEntry } from "./patterns.ts";
import { typeData } from "./type-data.ts";
import type { Unit } from "./unit.ts";

// A route's patterns are ordinary ones, run on a copy of the request's text that has been converted for them.
// Each entry that does not fit adds to `problems`, and the rest are still tried.

const TEXT_PARTS = new Set(["query", "form", "headers", "cookies", "files"]);

type Reading = Omit<Conversion, "name" | "nested"> & { readonly nested?: Type };

type Plan = Reading & { readonly name: string };

const AS_SENT: Reading = { kinds: [], repeated: false };
const either = (readings: Reading[]): Reading => ({
  kinds: readings.flatMap(({ kinds }) => kinds),
  repeated: readings.some(({ repeated }) => repeated),
});

function typeReading(unit: Unit, type: Type, seen: readonly string[] = []): Reading {
  if (namesFields(unit.analysis, type)) return { ...AS_SENT, nested: type };
  if (type.kind === "unionType") return either(type.options.map((option) => typeReading(unit, option, seen)));
  if (type.kind === "listType") return { ...typeReading(unit, type.item, seen), repeated: true };
  if (type.kind === "kindType" && type.name === "list") return { kinds: [], repeated: true };
  if (type.kind === "kindType" && ["int", "float", "num", "dec", "bool", "str", "date"].includes(type.name)) {
    return { kinds: [type.name as ScalarKind], repeated: false };
  }
  const definition = type.kind === "namedType" && !seen.includes(type.name) && unit.names.types.get(type.name);
  return definition ? typeReading(unit, definition.type, [...seen, definition.name]) : AS_SENT;
}

function patternReading(unit: Unit, pattern: Pattern | null): Reading {
  switch (pattern?.kind) {
    case "typePattern":
      return typeReading(unit, pattern.type);
    case "literalPattern": {
      const { kind } = pattern.value;
      return kind === "string" || kind === "null" ? AS_SENT : { kinds: [kind], repeated: false };
    }
    case "orPattern":
      return either(pattern.options.map((option) => patternReading(unit, option)));
    case "asPattern":
      return patternReading(unit, pattern.pattern);
    case "repeatedPattern": {
      const { nested: item, ...reading } = patternReading(unit, pattern.item);
      return { ...reading, repeated: true, nested: item && { kind: "listType", at: pattern.at, item } };
    }
    default:
      return AS_SENT;
  }
}

/**
 * How to convert each field for a pattern that matches a whole part of the request: `{ qty: int }` reads `qty` as an
 * int.
 */
function conversionsOf(unit: Unit, pattern: Pattern | null): Plan[] {
  switch (pattern?.kind) {
    case "mapPattern":
      return pattern.entries.map(({ keys, pattern }) => ({ name: keys[0], ...patternReading(unit, pattern) }));
    case "asPattern":
      return conversionsOf(unit, pattern.pattern);
    case "orPattern":
      return pattern.options.flatMap((option) => conversionsOf(unit, option));
    case "typePattern": {
      const record = pattern.type.kind === "namedType" ? unit.analysis.recordOf(pattern.type.name) : null;
      return record?.fields.map(({ name, type }) => ({ name, ...typeReading(unit, type) })) ?? [];
    }
    default:
      return [];
  }
}

/** The fields that a route's patterns name, each with its part of the request. */
export function fieldsNamedBy(
  unit: Unit,
  requests: readonly MapPattern[],
  query: MapPattern | null,
): [string, string][] {
  const named = (part: string, pattern: Pattern | null) =>
    conversionsOf(unit, pattern).map(({ name }): [string, string] => [part, name]);
  const ofEntry = ({ keys: [part, field], pattern }: EntryPattern): [string, string][] =>
    field === undefined ? named(part, pattern) : [[part, field]];
  return [...named("query", query), ...requests.flatMap(({ entries }) => entries.flatMap(ofEntry))];
}

function partFor(body: Body, part: string, pattern: Pattern | null): string {
  const conversions = TEXT_PARTS.has(part) ? conversionsOf(body.unit, pattern) : [];
  if (
    conversions.every(({ kinds, repeated, nested }) => !repeated && !nested && kinds.every((kind) => kind === "str"))
  ) {
    return `request.field(${literal(part)})`;
  }
  const each = conversions.map(({ nested, ...plain }) =>
    nested ? `{...${literal(plain)},nested:${typeData(body.unit, nested)}}` : literal(plain),
  );
  const plan = body.unit.constant(`[${each}]`);
  return body.call("convertedPart", "request", literal(part), plan, `${pattern?.kind !== "mapPattern"}`);
}

function reportingEntry(body: Body, entry: EntryPattern, found: string, path: readonly string[]): void {
  const label = body.unit.freshName("entry");
  const { pattern } = entry;
  const wanted = pattern && pattern.kind !== "mapPattern" ? body.unit.names.textAt(pattern.at) : "a map";
  // A visitor knows a field as `qty`, not as `form.qty`.
  const field = literal((path.length > 1 ? path.slice(1) : path).join("."));
  const matching: Matching = {
    miss: (mismatch) => {
      const problem = body.call("withProblem", "problems", field, literal(wanted), found, mismatch ?? "undefined");
      return `problems=${problem};break ${label}`;
    },
    eachEntry: (inner, map) => reportingEntry(body, inner, entryAt(body, map, inner.keys), [...path, ...inner.keys]),
  };
  body.block(`${label}:`, () => matchEntry(body, entry, found, matching));
}

export function emitRequestPattern(body: Body, { entries }: MapPattern): void {
  for (const entry of entries) {
    const [part, ...deeper] = entry.keys;
    const inner = { ...entry, keys: deeper };
    const partPattern: Pattern | null =
      deeper.length > 0 ? { kind: "mapPattern", at: entry.at, entries: [inner] } : entry.pattern;
    const value = body.hold(body.at(entry.at, `{part:${partFor(body, part, partPattern)}}`)).js;
    reportingEntry(body, entry, entryAt(body, value, ["part", ...deeper]), entry.keys);
  }
}

export function emitQueryPattern(body: Body, pattern: MapPattern): void {
  const query = body.hold(body.at(pattern.at, partFor(body, "query", pattern))).js;
  for (const entry of pattern.entries)
    reportingEntry(body, entry, entryAt(body, query, entry.keys), ["query", ...entry.keys]);
}
