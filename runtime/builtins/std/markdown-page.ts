import { escapeHtml } from "../../values/escape.ts";
import { Html } from "../../values/value.ts";
import { markdown } from "./markdown.ts";

const STYLE = `:root { color-scheme: light dark; font: 1rem/1.6 system-ui, sans-serif }
body { max-width: 44rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
img { max-width: 100% }
pre { padding: 1rem; border-radius: 6px; overflow-x: auto; background: light-dark(#f4f4f6, #1e1e24) }
table { border-collapse: collapse }
th, td { padding: 0.3rem 0.8rem; border: 1px solid #8886 }
blockquote { margin-inline: 0; padding-inline-start: 1rem; border-inline-start: 3px solid #8886 }
.hl-k { color: light-dark(#a626a4, #e0a0f0) }
.hl-s { color: light-dark(#27752a, #a5d68a) }
.hl-c { color: light-dark(#666a73, #9aa0ab) }
.hl-n, .hl-a { color: light-dark(#8f5500, #e8b878) }
.hl-f { color: light-dark(#2458c8, #85b8ff) }
.hl-t { color: light-dark(#0a6c7c, #70d0dc) }`;

interface PageOptions {
  readonly title?: string;
  readonly lang?: string;
  readonly html?: boolean;
}

export function markdownPage(ctx: unknown, text: string, { title, lang = "en", html }: PageOptions = {}): Html {
  const { markup } = markdown(ctx, text, { html });
  const heading = /<h([1-6])>(.*?)<\/h\1>/s.exec(markup)?.[2].replace(/<[^>]*>?/g, "") ?? "";
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>${title === undefined ? heading : escapeHtml(title)}</title>`;
  return new Html(
    `<!doctype html><html lang="${escapeHtml(lang)}"><head>${head}<style>${STYLE}</style></head><body><main>${markup}</main></body></html>`,
  );
}
