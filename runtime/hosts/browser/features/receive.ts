export { receive as "builtin receive" } from "../../../browser/builtins/receive.ts";
