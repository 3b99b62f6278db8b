// The library's basic edition: enough for counters, toggles and tabs. It is one script with no chunks, so
// esbuild can leave out every function that these exports do not reach. A page that needs more gets standard.ts.

import { PAGE_PROGRAM } from "../../browser/run.ts";
import { page } from "../../browser/transport.ts";
import type { Host } from "../../context/host.ts";
import type { Program } from "../../context/program.ts";
import { describeFailure } from "../../values/failure.ts";
import { BROWSER_CALL_DEPTH } from "../../web/components/protocol.ts";

export { bindAttribute, bindClass } from "../../browser/dom/attributes.ts";
export { component, resumePage } from "../../browser/dom/component.ts";
export { element } from "../../browser/dom/element.ts";
export { bindPlainHandler } from "../../browser/dom/events.ts";
export { guard, passed } from "../../browser/dom/guard.ts";
export { through } from "../../browser/dom/list.ts";
export { lazy } from "../../browser/dom/markup.ts";
export { RENDERING } from "../../browser/run.ts";
export { unwind } from "../../context/running.ts";
export { settle } from "../../context/waiting.ts";
export { isTruthy, isTruthyInPassing } from "../../values/errors.ts";
export { fail } from "../../values/failure.ts";
export { addScalars, subtractScalars } from "../../values/operators.ts";
export { allowInText, textOf } from "../../values/print.ts";
export { ErrorValue } from "../../values/value.ts";
export { page };

Object.assign(PAGE_PROGRAM, {
  log: (_, message) => console.warn(`quillo: ${message}`),
  logFailure: (_, failure) => console.warn(`quillo: ${describeFailure(failure)}`),
} satisfies Partial<Program>);

Object.assign(PAGE_PROGRAM.host, { maxCallDepth: BROWSER_CALL_DEPTH, now: () => Date.now() } satisfies Partial<Host>);
