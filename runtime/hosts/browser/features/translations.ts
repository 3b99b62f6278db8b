import "../builtin-support.ts";

export { pageLocale as "builtin locale", translate as "builtin t" } from "../../../browser/builtins/translations.ts";
