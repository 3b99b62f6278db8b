import type { Context } from "../../context/context.ts";
import { escapeControls, escapeJsonControls, type Level } from "../../context/log-lines.ts";
import { noteReported } from "../../context/unseen-errors.ts";
import { writeJson } from "../../values/json-write.ts";
import { entriesOf, isMap } from "../../values/map.ts";
import { nestedText, textOf } from "../../values/print.ts";
import type { Value } from "../../values/value.ts";

/** A field under one of these names would hide the line's own, and a map of fields may come from a visitor. */
const OWN_FIELDS = ["time", "level", "message", "rid", "traceparent", "tenant"];

type Fields = readonly (readonly [string, Value])[];

function jsonOf(value: Value): string {
  const json = writeJson(value);
  return typeof json === "string" ? json : JSON.stringify(nestedText(value));
}

function jsonLine(ctx: Context, level: Level, message: string, fields: Fields): string {
  const members = fields.map(
    ([name, value]) => `,${JSON.stringify(OWN_FIELDS.includes(name) ? `_${name}` : name)}:${jsonOf(value)}`,
  );
  return `${ctx.program.jsonLine(ctx, level, { message }).slice(0, -1)}${escapeJsonControls(members.join(""))}}`;
}

function textLine({ request }: Context, level: Level, message: string, fields: Fields): string {
  const pairs = fields.map(([name, value]) => ` ${name}=${nestedText(value)}`);
  const trace = request?.traceparent ? `, trace ${request.traceparent}` : "";
  return escapeControls(`${level}: ${message}${pairs.join("")}${request ? ` [request ${request.id}${trace}]` : ""}`);
}

/** The code of `log.info`, `log.warn` or `log.error`. */
export const logAt =
  (level: Level) =>
  (ctx: Context, message: Value, details: Value = null): null => {
    const { host, settings } = ctx.program;
    noteReported(ctx, [message, details]);
    const fields: Fields = isMap(details) ? entriesOf(details) : details === null ? [] : [["detail", details]];
    host.log((settings.log === "json" ? jsonLine : textLine)(ctx, level, textOf(message), fields));
    return null;
  };
