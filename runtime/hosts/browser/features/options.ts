// The build wraps this around the browser's version of any builtin that has options.

export { readingOptions } from "../../../values/options.ts";
