import MarkdownIt, { type StateCore, type Token } from "markdown-it";
import { BLOCKED_URL, escapeHtml, isScriptAddress } from "../../values/escape.ts";
import { memoized } from "../../values/memoized.ts";
import { needRoomFor, needRoomForMatches, OBJECT_BYTES } from "../../values/memory.ts";
import { Html } from "../../values/value.ts";
import { codeBlock, MAX_HIGHLIGHTED } from "./highlight.ts";

const TASK_MARK = /^\[([ xX])\][ \t]+(?=\S)/;

/** Runs before inline parsing, so that the mark is never read as a link. */
function findTasks({ tokens }: StateCore): void {
  tokens.forEach((token, index) => {
    const opensItem = tokens[index - 1]?.type === "paragraph_open" && tokens[index - 2]?.type === "list_item_open";
    const mark = opensItem && TASK_MARK.exec(token.content);
    if (!mark) return;
    token.content = token.content.slice(mark[0].length);
    token.info = `<input ${mark[1] === " " ? "" : 'checked="" '}disabled="" type="checkbox"> `;
  });
}

/** Where GitHub's Markdown differs from this parser's. */
function finishAsGfm(state: StateCore): void {
  for (const token of state.tokens) {
    const alignment = /^t[hd]_open$/.test(token.type) && token.attrGet("style");
    if (alignment) token.attrs = [["align", `${alignment}`.replace("text-align:", "")]];
    for (const child of token.children ?? []) if (child.tag === "s") child.tag = "del";
    if (token.type === "inline" && token.info) {
      const checkbox = new state.Token("html_inline", "", 0);
      checkbox.content = token.info;
      token.children?.unshift(checkbox);
    }
  }
}

/** What the rule for fences knows of the document that is being rendered. */
interface Fences {
  readonly keepsMeta: boolean;
  /** Of the fences so far. The limit on colouring holds for all of them together. */
  length: number;
}

/** About what the parser keeps for one token. */
const TOKEN_BYTES = 256;
const TOKENS_BETWEEN_CHECKS = 4096;

/** Any of these may begin a token. At other punctuation, the parser only adds a piece to its text. */
const MARKS = /[\n!"&*:<>@[\\\]_`~]/g;
const PUNCTUATION = /[!-/:-@[-`{-~]/g;

function createParser(html: boolean, linkify: boolean) {
  const parser = new MarkdownIt({ html, linkify, xhtmlOut: true });
  // Otherwise a file's name, such as `notes.md`, is taken for a host.
  parser.linkify.set({ fuzzyLink: false });
  // The text does not show how many tokens its blocks make: a table's short rows are filled with empty cells.
  parser.block.State = class extends parser.block.State {
    override push(type: string, tag: string, nesting: -1 | 0 | 1): Token {
      if ((this.tokens.length + 1) % TOKENS_BETWEEN_CHECKS === 0) needRoomFor(TOKENS_BETWEEN_CHECKS * TOKEN_BYTES);
      return super.push(type, tag, nesting);
    }
  };
  const plainFence = parser.renderer.rules.fence;
  parser.renderer.rules.fence = (tokens, index, options, document, renderer) => {
    const { info, content } = tokens[index];
    const [language, ...words] = parser.utils.unescapeAll(info).trim().split(/\s+/);
    if (language === "") return plainFence(tokens, index, options, document, renderer);
    const fences = document as unknown as Fences;
    fences.length += content.length;
    const block = codeBlock(content, language, fences.length <= MAX_HIGHLIGHTED);
    const meta = fences.keepsMeta && words.length > 0 ? ` data-meta="${escapeHtml(words.join(" "))}"` : "";
    return `<pre${meta}${block.slice("<pre".length)}\n`;
  };
  const normalize = parser.normalizeLink.bind(parser);
  parser.normalizeLink = (url) => {
    // The address is built again, a character at a time.
    needRoomFor(url.length * 2 * OBJECT_BYTES);
    return isScriptAddress(url) ? BLOCKED_URL : normalize(url);
  };
  parser.validateLink = () => true;
  parser.core.ruler.after("block", "tasks", findTasks);
  parser.core.ruler.push("gfm", finishAsGfm);
  return parser;
}

const parserFor = memoized((html: boolean) => memoized((linkify: boolean) => createParser(html, linkify)));

function renderLines(source: string, parser: ReturnType<typeof createParser>): string {
  const environment = {};
  const render = (children: Token[]) =>
    parser.renderer.renderInline(children, parser.options, environment).replace(/(<br \/>)?\n/g, "<br>");
  const lines: string[] = [];
  /** The next number of each open list; null for bullets. */
  const numbers: (number | null)[] = [];
  let lead = "";
  let cells: string[] | null = null;
  const addLine = (line: string) => {
    lines.push(lead + line);
    lead = "";
  };
  for (const token of parser.parse(source, environment)) {
    const { type, content } = token;
    if (type === "bullet_list_open") numbers.push(null);
    else if (type === "ordered_list_open") numbers.push(Number(token.attrGet("start") ?? 1));
    else if (type.endsWith("_list_close")) numbers.pop();
    else if (type === "list_item_open") {
      const number = numbers.pop() ?? null;
      numbers.push(number === null ? null : number + 1);
      lead += number === null ? "• " : `${number}. `;
    } else if (type === "list_item_close" && lead) addLine("");
    else if (type === "tr_open") cells = [];
    else if (type === "tr_close" && cells) {
      addLine(cells.join(" | "));
      cells = null;
    } else if (type === "inline" && cells) cells.push(render(token.children ?? []));
    else if (type === "inline") addLine(render(token.children ?? []));
    else if (type === "html_block") addLine(content.trimEnd());
    else if (type === "fence" || type === "code_block") {
      addLine(`<code>${escapeHtml(content.trimEnd()).replaceAll("\n", "<br>")}</code>`);
    }
  }
  return lines.join("<br>");
}

export function markdown(
  _: unknown,
  text: string,
  { html = false, inline = false, autolink = false, fence_meta: keepsMeta = false } = {},
): Html {
  const parser = parserFor(html)(autolink);
  const source = text.replace(/^\ufeff/, "");
  needRoomForMatches(source, MARKS, 2 * TOKEN_BYTES);
  needRoomForMatches(source, PUNCTUATION, 2 * OBJECT_BYTES);
  return new Html(
    inline ? renderLines(source, parser) : parser.render(source, { keepsMeta, length: 0 } satisfies Fences),
  );
}
