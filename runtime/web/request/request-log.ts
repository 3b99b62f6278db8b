import type { Context } from "../../context/context.ts";
import { escapeControls } from "../../context/program.ts";
import type { WebRequest } from "./request.ts";
import { percentDecode } from "./url-text.ts";

const SENSITIVE = /token|secret|password|key|code/i;

function maskedTarget({ path, queryString }: WebRequest): string {
  if (queryString === "") return path;
  const fields = queryString.split("&").map((field) => {
    const name = field.slice(0, field.indexOf("=") + 1);
    return SENSITIVE.test(percentDecode(name)) ? `${name}***` : field;
  });
  return `${path}?${fields.join("&")}`;
}

export function logRequest(ctx: Context, status: number, elapsedMs: number): void {
  const { host, settings } = ctx.program;
  const request = ctx.request as WebRequest;
  const { method, id: rid } = request;
  // A token is a secret wherever a client puts it.
  const path = maskedTarget(request).replace(/qmcp_[\w-]+/g, "qmcp_***");
  const ms = elapsedMs.toFixed(1);
  if (settings.log === "text") {
    host.log(escapeControls(`${method} ${path} -> ${status} (${ms}ms)`));
    return;
  }
  const time = new Date(host.now()).toISOString();
  const entry = { time, method, path, status, ms: Number(ms), ip: request.message.ip, rid, tenant: ctx.tenant };
  const unicodeEscape = (control: string) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  host.log(JSON.stringify(entry).replace(/[\p{Cc}\u2028\u2029]/gu, unicodeEscape));
}
