import { decodeHTML } from "entities/decode";
import { VOID_TAGS } from "../../syntax/words.ts";

const UNSHOWN = /<!--[\s\S]*?(?:-->|$)|<!doctype[^>]*>|<(script|style|template|head)(?=[\s>])[\s\S]*?(?:<\/\1>|$)/gi;
const TAG_OR_TEXT = /<(\/?)([a-z][^\s/<>]*)([^<>]*)>|[^<]+|</gi;
const ATTRIBUTE = /([^\s="/]+)(?:="([^"]*)")?/g;
const STARTS_LINE =
  /^(?:address|article|aside|blockquote|br|caption|d[dlt]|details|dialog|div|fieldset|figure|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|p|pre|section|summary|table|tr)$/;
const STANDS_APART = /^(?:button|label|option|output|select|td|th|textarea)$/;

type Attributes = ReadonlyMap<string, string>;

const attributesIn = (text: string): Attributes =>
  new Map([...text.matchAll(ATTRIBUTE)].map(([, name, value = ""]) => [name.toLowerCase(), value]));

const isHidden = (tag: string, attributes: Attributes) =>
  attributes.has("hidden") || (tag === "dialog" && !attributes.has("open"));

function textForInput(attributes: Attributes): string {
  const type = attributes.get("type");
  if (type === "checkbox" || type === "radio") return attributes.has("checked") ? "[x]" : "[ ]";
  const value = type === "hidden" || type === "password" ? "" : attributes.get("value");
  return value ? `[${value}]` : "";
}

function textForTag(tag: string, attributes: Attributes): string {
  if (STARTS_LINE.test(tag)) return "\n";
  if (tag === "input") return ` ${textForInput(attributes)} `;
  if (tag === "img") return ` ${attributes.get("alt") ?? ""} `;
  return STANDS_APART.test(tag) ? " " : "";
}

/** The words in some markup, a line for each block, for a reader that is shown no HTML. */
export function visibleText(markup: string): string {
  let text = "";
  /** The hidden element that is being skipped, and each of the same name that is open inside it. */
  const skipped: string[] = [];
  for (const [token, isEnd, name, rest] of markup.replace(UNSHOWN, "").replace(/\s+/g, " ").matchAll(TAG_OR_TEXT)) {
    const tag = name?.toLowerCase();
    if (skipped.length > 0) {
      if (tag === skipped[0] && isEnd) skipped.pop();
      else if (tag === skipped[0]) skipped.push(tag);
    } else if (tag === undefined) {
      text += token;
    } else {
      const attributes = attributesIn(rest);
      if (isEnd || !isHidden(tag, attributes)) text += textForTag(tag, attributes);
      else if (!VOID_TAGS.has(tag)) skipped.push(tag);
    }
  }
  const lines = text.split("\n").map((line) => line.replace(/ +/g, " ").trim());
  return decodeHTML(lines.filter(Boolean).join("\n"));
}
