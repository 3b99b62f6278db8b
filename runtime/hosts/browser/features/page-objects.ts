// The page's own JavaScript objects.

export {
  js as "builtin js",
  jsHas as "builtin js_has",
  jsNew as "builtin js_new",
} from "../../../browser/builtins/javascript.ts";
export { bindMount } from "../../../browser/dom/events.ts";
export { assignField, chainPromise } from "../../../browser/page-objects.ts";
