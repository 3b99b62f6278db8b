import { andThen } from "../context/waiting.ts";
import { fail } from "../values/failure.ts";
import { entryOf, isMap } from "../values/map.ts";
import { textOf } from "../values/print.ts";
import { builtinError, ErrorValue, type Eventually, type Value } from "../values/value.ts";
import { parseWire, writeWire } from "../values/wire.ts";
import { COOKIES_CHANGED, MARKDOWN_PATH, PAGE_ADDRESS, PAGE_OWNER, RPC_PATH } from "../web/components/protocol.ts";
import { withFilesRead } from "./chosen-files.ts";
import { movePage, pageOwner, reloadPage, setPageOwner } from "./page-owner.ts";
import type { Run } from "./run.ts";
import { pageAddress, transport } from "./transport.ts";

export function requireWaiting(ctx: Run, name: string): void {
  if (ctx.isRendering) fail(`\`${name}\` waits, so markup, a \`let\` or a body's statement cannot call it`);
}

/** The value or error value in `{"ok": ...}` or `{"err": ...}`; undefined for anything else. */
export function outcomeOf(answer: Value): Value | undefined {
  if (!isMap(answer)) return;
  const error = entryOf(answer, "err");
  return error === undefined ? entryOf(answer, "ok") : new ErrorValue(error, "program");
}

/** Obeys an answer that tells the page to reload or to go elsewhere. */
export function leavesPage(answer: Value): boolean {
  if (!isMap(answer)) return false;
  const location = entryOf(answer, "redirect");
  if (typeof location === "string") movePage(location);
  else if (entryOf(answer, "reload") === true) reloadPage();
  else return false;
  return true;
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
    const headers = { "content-type": "application/json", [PAGE_OWNER]: pageOwner(), [PAGE_ADDRESS]: pageAddress() };
    response = await transport.post(path, headers, body);
    text = await response.text();
  } catch {
    return builtinError(`${name}: no answer from the server`);
  }
  const changedCookies = response.headers.has(COOKIES_CHANGED);
  const owner = response.headers.get(PAGE_OWNER);
  // Adopt the new owner if this call signed in or out, or if the page had none because it was the same for everyone.
  if (owner && (changedCookies || !pageOwner())) setPageOwner(owner);
  if (changedCookies) dispatchEvent(new Event(COOKIES_CHANGED));
  const answer = parseBody(text);
  if (leavesPage(answer)) return builtinError(`${name}: the page is being left`);
  const outcome = response.ok ? outcomeOf(answer) : undefined;
  if (outcome !== undefined) return outcome;
  const reason = isMap(answer) ? entryOf(answer, "error") : undefined;
  const what = response.ok ? `${response.status}, but not as a server fn does` : response.status;
  return builtinError(`${name}: the server answered ${what}${reason === undefined ? "" : `: ${textOf(reason)}`}`);
}

export function callServer(ctx: Run, name: string, given: (Value | undefined)[]): Eventually<Value> {
  requireWaiting(ctx, name);
  const args = given.filter((arg) => arg !== undefined);
  const send = (read: Value) =>
    Array.isArray(read) ? post(name, RPC_PATH + encodeURIComponent(name), writeArguments(name, read)) : read;
  return andThen(withFilesRead(args), send);
}

export function markdown(ctx: Run, text: string, options?: Value): Promise<Value> {
  requireWaiting(ctx, "markdown");
  return post("markdown", MARKDOWN_PATH, writeArguments("markdown", [text, options ?? null]));
}
