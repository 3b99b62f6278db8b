import { HighlightStyle, indentService, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { Tag } from "@lezer/highlight";
import type { StateStack } from "@shikijs/vscode-textmate";
import { quilloGrammar } from "../code/browser-grammar.ts";
import { KIND_NAMES, type Token, tokenizeLine } from "../code/tokens.ts";

interface State {
  stack: StateStack | null;
  /** What is left of the current line. */
  tokens: readonly Token[];
}

// The prefix keeps CodeMirror from reading a kind as one of its own token names.
const tags = Object.fromEntries(KIND_NAMES.map((kind) => [`t-${kind}`, Tag.define()]));

const language = StreamLanguage.define<State>({
  name: "quillo",
  tokenTable: tags,
  startState: () => ({ stack: null, tokens: [] }),
  token(stream, state) {
    if (stream.sol()) {
      const { tokens, after } = tokenizeLine(quilloGrammar, stream.string, state.stack);
      state.stack = after;
      state.tokens = tokens.filter(({ text }) => text !== "");
    }
    const [token, ...rest] = state.tokens;
    state.tokens = rest;
    stream.pos += token.text.length;
    return token.kind && `t-${token.kind}`;
  },
  languageData: {
    commentTokens: { line: "//", block: { open: "/*", close: "*/" } },
    closeBrackets: { brackets: ["(", "[", "{", '"', "`"] },
    indentOnInput: /^\s*([}\])]|<\/)$/,
  },
});

const OPENS = /([{[(=]|=>|<[A-Za-z][^<]*[^/]>|<[A-Za-z]>)\s*$/;
const CLOSES = /^\s*([}\])]|<\/)/;

/** One step in after a line that opens something, one step out on a line that closes something. */
const indentation = indentService.of((context, position) => {
  const line = context.lineAt(position, 1);
  let above = context.simulatedBreak === line.from ? context.lineAt(line.from, -1) : null;
  for (let end = above?.from ?? line.from; !above?.text.trim() && end > 0; end = above.from) {
    above = context.lineAt(end - 1, -1);
  }
  if (!above) return 0;
  const steps = Number(OPENS.test(above.text)) - Number(CLOSES.test(context.textAfterPos(position)));
  return Math.max(0, context.countColumn(above.text, Math.max(0, above.text.search(/\S/))) + steps * context.unit);
});

const colours = HighlightStyle.define(Object.entries(tags).map(([name, tag]) => ({ tag, class: name })));

export const quillo = [language, indentation, syntaxHighlighting(colours)];
