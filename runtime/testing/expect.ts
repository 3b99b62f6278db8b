import { diffLines } from "diff";
import { equals } from "../values/compare.ts";
import { Failure } from "../values/failure.ts";
import { isList, itemsOf } from "../values/list.ts";
import { entriesOf, isMap, mapFrom } from "../values/map.ts";
import { nestedText } from "../values/print.ts";
import type { Value } from "../values/value.ts";
import { indent } from "./transcript.ts";

const LINE_WIDTH = 50;
const LINES_AROUND = 3;

/** A value over as many lines as keep each short, with keys sorted because their order does not count. */
function layOut(value: Value): string {
  const text = nestedText(value);
  if (text.length <= LINE_WIDTH) return text;
  const block = (open: string, items: string[], close: string) =>
    `${open}\n${indent(items.join(",\n"), "  ")},\n${close}`;
  if (isList(value)) return block("[", itemsOf(value).map(layOut), "]");
  if (typeof value === "string")
    return value
      .split(/(?<=\n)|(?<=>)(?=<)/)
      .map((line) => nestedText(line))
      .join("\n");
  if (!isMap(value)) return text;
  const keyText = (key: string) => nestedText(mapFrom([[key, 0]])).slice("{ ".length, -"0 }".length);
  const entries = entriesOf(value).map(([key, item]) => keyText(key) + layOut(item));
  return block("{", entries.sort(), "}");
}

function difference(got: string, wanted: string): string[] {
  return diffLines(`${wanted}\n`, `${got}\n`).flatMap(({ value, added, removed }) => {
    const lines = value.split("\n").slice(0, -1);
    if (added || removed) return lines.map((line) => `${added ? "+" : "-"} ${line}`);
    if (lines.length > 2 * LINES_AROUND + 1) lines.splice(LINES_AROUND, lines.length - 2 * LINES_AROUND, "...");
    return lines.map((line) => `  ${line}`);
  });
}

export function expect(_: unknown, got: Value, wanted: Value): null {
  if (equals(got, wanted)) return null;
  const [gotText, wantedText] = [layOut(got), layOut(wanted)];
  const message = `${gotText}${wantedText}`.includes("\n")
    ? ["they differ (- wanted, + got)", ...difference(gotText, wantedText)].join("\n")
    : `got ${gotText}, wanted ${wantedText}`;
  throw new Failure(`\`expect\`: ${message}`, false);
}
