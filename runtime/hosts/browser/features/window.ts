// The address, timers and notices.

export { navigate as "builtin navigate", url as "builtin url" } from "../../../browser/builtins/address.ts";
export { listen as "builtin listen" } from "../../../browser/builtins/listen.ts";
export { ask as "builtin ask", notify as "builtin notify" } from "../../../browser/builtins/notices.ts";
export { parallel as "builtin parallel" } from "../../../browser/builtins/parallel.ts";
export {
  every as "builtin every",
  pageUpdated as "builtin page_updated",
  runAfter as "builtin run_after",
} from "../../../browser/builtins/timers.ts";
