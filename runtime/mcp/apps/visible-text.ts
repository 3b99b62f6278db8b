import { decodeHTML } from "entities/decode";

const UNSHOWN = /<!--[\s\S]*?(?:-->|$)|<(script|style|template|head)\b[\s\S]*?(?:<\/\1>|$)/gi;
const TAG = /<\/?([a-z][^\s/<>]*)([^<>]*)>/gi;
const STARTS_LINE =
  /^(?:address|article|aside|blockquote|br|caption|d[dlt]|details|div|fieldset|figure|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|p|pre|section|summary|table|tr)$/i;
const STANDS_APART = /^(?:button|input|label|option|output|select|td|th|textarea)$/i;

function textForTag(_: string, tag: string, attributes: string): string {
  if (STARTS_LINE.test(tag)) return "\n";
  if (/ type="(?:checkbox|radio)"/.test(attributes)) return / checked(?:[ =/]|$)/.test(attributes) ? " [x] " : " [ ] ";
  return STANDS_APART.test(tag) ? " " : "";
}

/** The words in some markup, a line for each block, for a reader that is shown no HTML. */
export function visibleText(markup: string): string {
  const lines = markup.replace(UNSHOWN, "").replace(/\s+/g, " ").replace(TAG, textForTag).split("\n");
  const tidied = lines.map((line) => line.replace(/ +/g, " ").trim());
  return decodeHTML(tidied.filter(Boolean).join("\n"));
}
