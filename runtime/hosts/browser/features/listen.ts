export { listen as "builtin listen" } from "../../../browser/builtins/listen.ts";
