export { navigate as "builtin navigate", url as "builtin url" } from "../../../browser/builtins/address.ts";
