import { inSlices, SLICE_LENGTH } from "./memory.ts";

const NEEDS_ESCAPING = /[&<>"'\r\0]/;

function entityFor(unit: number): string | undefined {
  switch (unit) {
    case 38:
      return "&amp;";
    case 60:
      return "&lt;";
    case 62:
      return "&gt;";
    case 34:
      return "&quot;";
    case 39:
      return "&#39;";
    case 13:
      return "&#13;";
    case 0:
      return "\ufffd";
  }
}

/** Safe as HTML text and inside a quoted attribute. */
export function escapeHtml(text: string): string {
  if (!NEEDS_ESCAPING.test(text)) return text;
  if (text.length > SLICE_LENGTH) return inSlices(text, escapeHtml);
  let escaped = "";
  let copied = 0;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    const entity = unit > 62 ? undefined : entityFor(unit);
    if (entity === undefined) continue;
    escaped += text.slice(copied, index) + entity;
    copied = index + 1;
  }
  return escaped + text.slice(copied);
}

export const escapeCss = (text: string, characters: RegExp): string =>
  inSlices(text, (slice) => slice.replace(characters, (character) => `\\${character.charCodeAt(0).toString(16)} `));

/** A URL's scheme in lower case, read as a browser reads it: spaces and controls do not hide it. */
export function schemeOf(url: string): string | null {
  const colon = url.indexOf(":");
  if (colon < 0) return null;
  const scheme = inSlices(url.slice(0, colon), (slice) => slice.replace(/[\0-\x20\x7f]/g, ""));
  return /^[a-z][a-z\d+.-]*$/i.test(scheme) ? scheme.toLowerCase() : null;
}

export const BLOCKED_URL = "about:blank#blocked";

/** Whether going to the address would run a script. */
export const isScriptAddress = (url: string): boolean => /^(javascript|vbscript)$/.test(schemeOf(url) ?? "");

/** Every UTF-8 byte as `%XX`, but for letters, digits and `-_.~`. */
export const percentEncoded = (text: string): string =>
  inSlices(text, (slice) =>
    encodeURIComponent(slice).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`),
  );
