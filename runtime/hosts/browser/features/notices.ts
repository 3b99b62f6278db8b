export { ask as "builtin ask", notify as "builtin notify" } from "../../../browser/builtins/notices.ts";
