import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

export const PAGES = group("HTML, Markdown and URLs", [
  {
    name: "page_head",
    parameters: {
      head: {
        type: "map",
        about: "What the page says about itself",
        options: {
          title: { type: "str", about: "The `<title>`, and `og:title`" },
          description: { type: "str", about: "The description, and `og:description`" },
          image: { type: "str", about: "`og:image`: a path on this site, or a whole address" },
          canonical: { type: "str", about: "The canonical link, and `og:url`: a path or a whole address" },
        },
      },
    },
    result: "null",
    summary: "Sets the page's title and the tags for search engines and link previews, from any depth.",
    exactResult: true,
    needsDepth: true,
    load: async () => (await import("../web/page-head.ts")).pageHead,
  },
  {
    name: "page_url",
    parameters: { path: { type: "str?", about: "A path on this site", default: "the request's path and query" } },
    result: "str",
    summary: "Gives the absolute address of this page, or of a path on this site.",
    textOrigin: "checked",
    pure: true,
    load: async () => (await import("../web/page-link.ts")).pageLink,
  },
  {
    name: "highlight",
    parameters: {
      code: { type: "str", about: "The text to colour" },
      language: { type: "str?", about: "Its language's name", default: '`"quillo"`' },
    },
    result: "html",
    summary: "Marks up source code with classes that a style sheet can colour.",
    textOrigin: "escaped",
    pure: true,
    where: "server",
    load: async () => (await import("./std/highlight.ts")).highlight,
  },
  {
    name: "markdown_page",
    parameters: {
      source: { type: "str", about: "CommonMark text", usedAs: "markup" },
      options: optionalMap("About the document", {
        title: { type: "str", about: "Its title", default: "its first heading" },
        lang: { type: "str", about: "Its language", default: '`"en"`' },
        html: {
          type: "bool",
          about: "Lets HTML in the source pass through. Only for text that you trust",
          default: "`false`",
        },
      }),
    },
    result: "html",
    summary: "Renders Markdown as a whole, styled HTML document.",
    textOrigin: "escaped",
    pure: true,
    where: "server",
    load: async () => (await import("./std/markdown-page.ts")).markdownPage,
  },
]);
