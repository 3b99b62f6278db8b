// The core of the library's full edition, to which a page adds the features/ and the groups of builtins that it uses.

export { bindEnumerated, bindSpread, bindStyle, bindUrl } from "../../browser/dom/attributes.ts";
export { childrenInPage } from "../../browser/dom/children.ts";
export { each } from "../../browser/dom/each.ts";
export { bindOneWay, bindProperty, bindWriteBack, boundVariable } from "../../browser/dom/inputs.ts";
export { rowKey } from "../../browser/dom/keys.ts";
export { items } from "../../browser/dom/list.ts";
export * from "../../emit/shared-helpers.ts";
export { parseWire } from "../../values/wire.ts";
export * from "./basic.ts";
