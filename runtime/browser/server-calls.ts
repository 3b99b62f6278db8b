import { fail } from "../values/failure.ts";
import { entryOf, isMap } from "../values/map.ts";
import { textOf } from "../values/print.ts";
import { builtinError, ErrorValue, type Value } from "../values/value.ts";
import { parseWire, writeWire } from "../values/wire.ts";
import { COOKIES_CHANGED, MARKDOWN_PATH, RPC_PATH } from "../web/components/protocol.ts";
import { RENDERING, type Run } from "./run.ts";
import { withBase } from "./transport.ts";

export function requireWaiting(ctx: Run, name: string): void {
  if (ctx === RENDERING) fail(`\`${name}\` waits, so markup, a \`let\` or a body's statement cannot call it`);
}

/** The value or error value in `{"ok": ...}` or `{"err": ...}`; undefined for anything else. */
export function outcomeOf(answer: Value): Value | undefined {
  if (!isMap(answer)) return;
  const error = entryOf(answer, "err");
  return error === undefined ? entryOf(answer, "ok") : new ErrorValue(error, "program");
}

/** Null for a body that is not JSON, such as a proxy's page. */
function parseBody(text: string): Value {
  try {
    JSON.parse(text);
    return parseWire(text);
  } catch {
    return null;
  }
}

export const writeArguments = (name: string, args: Value[]): string => writeWire(args, `each argument of \`${name}\``);

async function post(name: string, path: string, body: string): Promise<Value> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(withBase(path), { method: "POST", headers: { "content-type": "application/json" }, body });
    text = await response.text();
  } catch {
    return builtinError(`${name}: no answer from the server`);
  }
  if (response.headers.has(COOKIES_CHANGED)) dispatchEvent(new Event(COOKIES_CHANGED));
  const answer = parseBody(text);
  const outcome = response.ok ? outcomeOf(answer) : undefined;
  if (outcome !== undefined) return outcome;
  const reason = isMap(answer) ? entryOf(answer, "error") : undefined;
  const what = response.ok ? `${response.status}, but not as a server fn does` : response.status;
  return builtinError(`${name}: the server answered ${what}${reason === undefined ? "" : `: ${textOf(reason)}`}`);
}

export function callServer(ctx: Run, name: string, given: (Value | undefined)[]): Promise<Value> {
  requireWaiting(ctx, name);
  const args = given.filter((arg) => arg !== undefined);
  return post(name, RPC_PATH + encodeURIComponent(name), writeArguments(name, args));
}

export function markdown(ctx: Run, text: string, options?: Value): Promise<Value> {
  requireWaiting(ctx, "markdown");
  return post("markdown", MARKDOWN_PATH, writeArguments("markdown", [text, options ?? null]));
}
