import type { TypeWord } from "./ast.ts";

const set = (words: string): ReadonlySet<string> => new Set(words.split(" "));

export const KEYWORDS = set(
  "as component else false fn for if in let match null reply return route true use view while",
);

/** Words that mean something only in one place, and are names elsewhere: `state x = 1`, but also `let state = 1`. */
export const CONTEXTUAL_WORDS = [
  "global",
  "import",
  "js",
  "mcp",
  "private",
  "prompt",
  "public",
  "read_only",
  "resource",
  "routes",
  "server",
  "state",
  "style",
  "test",
  "type",
  "where",
  "with",
] as const;

export type ContextualWord = (typeof CONTEXTUAL_WORDS)[number];

/** The operators and the punctuation. */
export const SYMBOLS = set("= += -= + - * / % == != < <= > >= && || ! ? ?? | => -> .. ... . , : ; ~ ` ( ) [ ] { }");

/** Reserved so that a habit from another language gets its own message. */
export const UNUSABLE_WORDS = set("and or not then nil");

export const TYPE_WORDS = set("int float dec num str bytes date bool list map html fn response error any");

export const HTTP_METHODS = set("GET POST PUT PATCH DELETE OPTIONS HEAD ANY");

export const VOID_TAGS = set("area base br col embed hr img input link meta source track wbr");

/** The roots of feeds and sitemaps, and their main parts, which a helper may draw. None is an HTML element. */
export const XML_ROOTS = set("rss channel item feed entry urlset url sitemapindex sitemap opml");

export const isTypeWord = (word: string): word is TypeWord => TYPE_WORDS.has(word);

export const isCapitalised = (word: string): boolean => /^\p{Lu}/u.test(word);

/** `Box`, but not `BOX` or `B`. */
export const isTypeName = (word: string): boolean => isCapitalised(word) && /\p{Ll}/u.test(word);

/** `onclick` and `@click`. */
export const isHandlerName = (attribute: string): boolean => /^(?:on.|@)/i.test(attribute);
