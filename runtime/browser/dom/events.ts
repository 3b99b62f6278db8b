import { andThen } from "../../context/waiting.ts";
import type { Fn, Value } from "../../values/value.ts";
import { eventMap } from "../event-map.ts";
import { logDropped, runHandler } from "../handlers.ts";
import { fromPage } from "../page-objects.ts";
import { Run } from "../run.ts";
import { afterUpdate } from "../signals.ts";
import type { AttributePart } from "./attribute-part.ts";

/** An element with a one-way `value` or `checked`. `restore` undoes an edit that the handler did not accept. */
export interface Controlled extends HTMLElement {
  restore?(event?: Event): void;
}

function listen(part: AttributePart, handler: Value, describe?: (event: Event) => Value): void {
  const isFirst = part.memory === undefined;
  part.memory = handler;
  if (!isFirst) return;
  // The submit event whose handler is still waiting. A second one, as from a double click, is ignored unless the form
  // was edited since.
  let pending: SubmitEvent | null = null;
  if (part.name === "submit") part.element.addEventListener("input", () => (pending = null), true);
  part.element.addEventListener(part.name, (event) => {
    if (!part.flags || typeof part.memory !== "function") return;
    if (event.type === "submit") {
      event.preventDefault();
      if (pending?.target === event.target && pending.submitter === (event as SubmitEvent).submitter) return;
      pending = event as SubmitEvent;
    }
    const done = runHandler(new Run(part.component), part.memory as Fn, describe?.(event) ?? null);
    andThen(done, (result) => {
      if (pending === event) pending = null;
      logDropped(result);
      (event.target as Controlled).restore?.(event);
    });
  });
}

/** For a handler that is known to declare no parameter. */
export const bindPlainHandler = (part: AttributePart, handler: Value): void => listen(part, handler);

export const bindHandler = (part: AttributePart, handler: Value): void =>
  listen(part, handler, (event) => eventMap(event, part.element));

export function bindMount(part: AttributePart, handler: Value): void {
  if (part.memory || typeof handler !== "function") return;
  part.memory = true;
  afterUpdate(() => {
    if (!part.flags) return;
    andThen(runHandler(new Run(part.component), handler, fromPage(part.element)), (undo) => {
      logDropped(undo);
      if (typeof undo !== "function") return;
      part.cleanup = () => runHandler(new Run(part.component), undo);
      if (!part.flags) part.cleanup();
    });
  });
}
