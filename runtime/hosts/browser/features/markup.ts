// The rarer parts of markup, and constants that the server worked out.

export { bindEnumerated, bindSpread } from "../../../browser/dom/attributes.ts";
export { childrenInPage } from "../../../browser/dom/children.ts";
export { parseWire } from "../../../values/wire.ts";
