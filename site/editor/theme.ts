import { EditorView } from "@codemirror/view";

export const theme = EditorView.theme({
  "&": { color: "var(--sl-color-gray-1)", fontSize: "var(--editor-size)" },
  "&.cm-focused": { outline: "none", boxShadow: "inset 2px 0 var(--sl-color-accent)" },
  ".cm-scroller": { fontFamily: "var(--__sl-font-mono)", lineHeight: "1.65", scrollbarWidth: "thin" },
  ".cm-content": { padding: "0.8rem 0", caretColor: "var(--sl-color-white)", outline: "none" },
  ".cm-line": { padding: "0 1rem 0 0.6rem" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--sl-color-gray-3)", marginLeft: "2px" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.25rem", padding: "0 0.4rem 0 0" },
  ".cm-failedLine": { background: "var(--bad-tint)", boxShadow: "inset 3px 0 var(--bad)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--sl-color-gray-5)" },
  ".cm-tooltip": {
    maxWidth: "min(34rem, 92vw)",
    border: "1px solid var(--sl-color-gray-5)",
    borderRadius: "0.4rem",
    background: "var(--sl-color-bg)",
    boxShadow: "0 0.4rem 1.2rem #0002",
    lineHeight: "1.5",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { maxWidth: "100%", fontFamily: "var(--__sl-font-mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "0.2rem 0.6rem" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "var(--tint)", color: "inherit" },
  ".cm-completionMatchedText": { color: "var(--sl-color-accent)", fontWeight: "650", textDecoration: "none" },
  ".cm-completionDetail": { color: "var(--sl-color-gray-3)", marginLeft: "0", fontStyle: "normal" },
  ".cm-tooltip.cm-completionInfo, .cm-diagnostic, .hover": { padding: "0.4rem 0.7rem", whiteSpace: "pre-wrap" },
  ".hover a": { color: "var(--sl-color-accent)" },
});
