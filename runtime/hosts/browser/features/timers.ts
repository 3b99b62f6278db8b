export { parallel as "builtin parallel" } from "../../../browser/builtins/parallel.ts";
export {
  every as "builtin every",
  pageUpdated as "builtin page_updated",
  runAfter as "builtin run_after",
} from "../../../browser/builtins/timers.ts";
