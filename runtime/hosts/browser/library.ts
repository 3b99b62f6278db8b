// All that a page's script may be made of. tools/browser-library/ cuts it into pieces, so a page has only what it reaches.

import { navigate, url } from "../../browser/builtins/address.ts";
import { httpRequest, httpWithBody, httpWithoutBody } from "../../browser/builtins/http.ts";
import { js, jsHas, jsNew } from "../../browser/builtins/javascript.ts";
import { listen } from "../../browser/builtins/listen.ts";
import { ask, notify } from "../../browser/builtins/notices.ts";
import { parallel } from "../../browser/builtins/parallel.ts";
import { every, pageUpdated, runAfter } from "../../browser/builtins/timers.ts";
import { pageLocale, translate } from "../../browser/builtins/translations.ts";
import { markdown } from "../../browser/server-calls.ts";
import type { Context } from "../../context/context.ts";
import { describeFailure, type Failure } from "../../values/failure.ts";
import { memoized } from "../../values/memoized.ts";
import { BROWSER_CALL_DEPTH } from "../../web/components/protocol.ts";
import { localeHost } from "../common/locale-host.ts";

export {
  bindAttribute,
  bindClass,
  bindEnumerated,
  bindSpread,
  bindStyle,
  bindUrl,
} from "../../browser/dom/attributes.ts";
export { childrenInPage } from "../../browser/dom/children.ts";
export { component, resumePage } from "../../browser/dom/component.ts";
export { each } from "../../browser/dom/each.ts";
export { element } from "../../browser/dom/element.ts";
export { bindHandler, bindMount, bindPlainHandler } from "../../browser/dom/events.ts";
export { guard, passed } from "../../browser/dom/guard.ts";
export { bindOneWay, bindProperty, bindWriteBack, boundVariable } from "../../browser/dom/inputs.ts";
export { rowKey } from "../../browser/dom/keys.ts";
export { items, through } from "../../browser/dom/list.ts";
export { lazy } from "../../browser/dom/markup.ts";
export { beginWait } from "../../browser/handlers.ts";
export { isWaiting, liveState } from "../../browser/live.ts";
export { assignField, chainPromise } from "../../browser/page-objects.ts";
export { PAGE_PROGRAM, RENDERING } from "../../browser/run.ts";
export { callServer } from "../../browser/server-calls.ts";
export { page } from "../../browser/transport.ts";
export { BUILTINS } from "../../builtins/index.ts";
export * from "../../emit/shared-helpers.ts";
export { parseWire } from "../../values/wire.ts";

/** Where the browser's code is not the server's. */
export const BROWSER_BUILTINS = {
  ask,
  notify,
  every,
  run_after: runAfter,
  listen,
  page_updated: pageUpdated,
  url,
  navigate,
  js,
  js_new: jsNew,
  js_has: jsHas,
  markdown,
  parallel,
  t: translate,
  locale: pageLocale,
  "http.get": httpWithoutBody("GET"),
  "http.delete": httpWithoutBody("DELETE"),
  "http.post": httpWithBody("POST"),
  "http.put": httpWithBody("PUT"),
  "http.patch": httpWithBody("PATCH"),
  "http.request": httpRequest,
};

/** The parts of a `Program` that shared code uses. Like those of the Host, each comes with the code that names it. */
export const PROGRAM = {
  log: (_ctx: Context | null, message: string) => console.warn(`quillo: ${message}`),
  logFailure: (_ctx: Context | null, failure: Failure) => console.warn(`quillo: ${describeFailure(failure)}`),
  localeOf: pageLocale,
  state: /* @__PURE__ */ memoized((Kind: new () => unknown) => new Kind()),
};

export const HOST = {
  maxCallDepth: BROWSER_CALL_DEPTH,
  print: (line: string) => console.log(line),
  now: () => Date.now(),
  random: () => Math.random(),
  secureToken: (bytes: number) =>
    Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join(""),
  zoneOffset: localeHost.zoneOffset,
  formatNumber: localeHost.formatNumber,
  formatMoney: localeHost.formatMoney,
  moneyParts: localeHost.moneyParts,
  formatDate: localeHost.formatDate,
  dateName: localeHost.dateName,
  pluralCategory: localeHost.pluralCategory,
};
