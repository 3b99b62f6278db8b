import jsTokens from "js-tokens";
import type { Expr, Text } from "./ast.ts";
import { holeInScriptText } from "./catalogue.ts";
import type { Diagnostic } from "./diagnostic.ts";

const TEXT_TOKENS: Readonly<Record<string, string>> = {
  StringLiteral: "a string",
  NoSubstitutionTemplate: "a template",
  TemplateHead: "a template",
  TemplateMiddle: "a template",
  TemplateTail: "a template",
  RegularExpressionLiteral: "a regular expression",
  SingleLineComment: "a comment",
  MultiLineComment: "a comment",
  HashbangComment: "a comment",
};

/** The script's own text: what is written, and `{raw("{")}`, which is how a brace gets into it. */
function ownText(child: Text | Expr): string | null {
  if (child.kind === "text") return child.value;
  const isRaw = child.kind === "call" && child.callee.kind === "name" && child.callee.name === "raw";
  return isRaw && child.args.length === 1 && child.args[0].kind === "string" ? child.args[0].value : null;
}

/**
 * A hole in a script is written as JSON, which is safe only where JavaScript expects a value. In `let who = "{x}"`, the
 * JSON's own quotes end the string, and what is between them runs.
 */
export function misplacedScriptHoles(children: readonly (Text | Expr)[]): Diagnostic[] {
  let script = "";
  const holes: { offset: number; hole: Expr | Text }[] = [];
  for (const child of children) {
    const text = ownText(child);
    if (text === null) holes.push({ offset: script.length, hole: child });
    script += text ?? "_";
  }
  const found: Diagnostic[] = [];
  let next = 0;
  let end = 0;
  for (const { type, value } of holes.length > 0 ? jsTokens(script) : []) {
    end += value.length;
    for (; next < holes.length && holes[next].offset < end; next++) {
      if (type in TEXT_TOKENS) found.push(holeInScriptText(holes[next].hole.at, TEXT_TOKENS[type]));
    }
  }
  return found;
}
