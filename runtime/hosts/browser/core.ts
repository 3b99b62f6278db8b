// What nearly every page that is more than a counter uses: lists, inputs, fields and comparisons. In the full edition
// it is the script that all pages share, to which each adds the chunks of the other names that it uses.

export { bindStyle, bindUrl } from "../../browser/dom/attributes.ts";
export { each } from "../../browser/dom/each.ts";
export { bindHandler } from "../../browser/dom/events.ts";
export { bindOneWay, bindProperty, bindWriteBack, boundVariable } from "../../browser/dom/inputs.ts";
export { rowKey } from "../../browser/dom/keys.ts";
export { items } from "../../browser/dom/list.ts";
export { checkLimits, resumed } from "../../context/running.ts";
export { field, lengthOf, roomFor, roundsOf } from "../../values/access.ts";
export { equals } from "../../values/compare.ts";
export { isError, isReplaced, refuseCompared } from "../../values/errors.ts";
export { joinTexts } from "../../values/growing-text.ts";
export { Vector } from "../../values/list.ts";
export * from "./basic.ts";
