// The build puts this round the page's own version of a builtin that has options.

export { readingOptions } from "../../../values/options.ts";
