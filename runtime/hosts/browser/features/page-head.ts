export { pageHead as "builtin page_head", pageUrl as "builtin page_url" } from "../../../browser/builtins/page-head.ts";
