import type { Context } from "../../context/context.ts";
import type { Eventually } from "../../values/value.ts";
import type { LoaderSettings } from "./scripts.ts";

/** A document that can show some of a program's components with no network, as in an AI client. */
export interface Frame {
  /** It holds their styles and scripts, and waits to be given markup. */
  readonly document: string;
  readonly digest: string;
  /** What its scripts are started with, in the visitor's locale. */
  settings(ctx: Context): Eventually<LoaderSettings>;
}

/** A component's own styles come later, and win. The variables are the host's. */
const DEFAULT_STYLE = [
  "body{margin:0;padding:12px;display:flow-root;font:1rem/1.5 var(--font-sans,system-ui,sans-serif);color:var(--color-text-primary,CanvasText)}",
  // The host makes the frame as tall as its body, which leaves no room for what would float above a page.
  "body:has(:modal){min-height:16rem}",
  ".q-toasts{position:static;max-width:100%;margin:12px 0 0 auto}",
].join("");

/** In JavaScript these can stand only in a string or a pattern, where the escape means the same. */
const inlineScript = (code: string) => `<script>${code.replace(/<(?=\/script|!--)/gi, "\\x3c")}</script>`;

export function frameDocument(style: string, scripts: readonly string[]): string {
  const sheets = [DEFAULT_STYLE, style].map((css) => `<style>${css.replace(/<\/(?=style)/gi, "<\\/")}</style>`);
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width">${sheets.join("")}`;
  return `<!doctype html><html><head>${head}${scripts.map(inlineScript).join("")}</head><body></body></html>`;
}
