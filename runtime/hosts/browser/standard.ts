// The library's standard edition: a page that shows the server's data and sends it changes, as the starter's task list does.
// Like basic.ts it has no chunks, so all its pages pay for each name here.

export { js as "builtin js" } from "../../browser/builtins/javascript.ts";
export { bindEnumerated } from "../../browser/dom/attributes.ts";
export { bindMount } from "../../browser/dom/events.ts";
export { dropped, entryOf, index, noMatch, notCallable, Table, wrongType } from "../../emit/shared-helpers.ts";
export * from "./core.ts";
export * from "./features/notices.ts";
export * from "./features/options.ts";
export * from "./features/server.ts";
