// Formats a file, and reads the result back to prove that it is the same program.

import type { SourceFile } from "../syntax/ast.ts";
import { tooDeepForHost } from "../syntax/catalogue.ts";
import { type Diagnostic, isStackOverflow } from "../syntax/diagnostic.ts";
import { parse } from "../syntax/parse.ts";
import { printFile } from "./print.ts";
import { Written } from "./written.ts";

/** The formatted text, or why there is none: the syntax errors, as a rule. */
export type Formatted = { readonly text: string } | { readonly problems: readonly Diagnostic[] };

/** Some choices follow the text's own layout, so the output is formatted again until it stays as it is. */
const MAX_PASSES = 8;

const isPlace = (key: string) => key === "at" || key.endsWith("At") || key === "source";

function isSameTree(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return Object.is(a, b);
  const [left, right] = [a, b] as Record<string, unknown>[];
  const keys = Object.keys(left);
  return (
    keys.length === Object.keys(right).length && keys.every((key) => isPlace(key) || isSameTree(left[key], right[key]))
  );
}

const commentsOf = (written: Written) =>
  written.comments.all
    .map(({ text }) => text.replace(/\s+/g, ""))
    .sort()
    .join();

/** Points at the first statement that would change. */
function refusal(before: SourceFile, after: SourceFile): Diagnostic {
  const { at } = before.body.find((statement, index) => !isSameTree(statement, after.body[index])) ?? before;
  return {
    code: "format_refused",
    level: "error",
    at,
    message: "the formatter cannot lay this out without changing it, so the file is left as it is",
    hint: "move any comment in the middle of an expression to a line of its own, above the statement",
  };
}

function settle(original: SourceFile): Formatted {
  let written = new Written(original);
  const comments = commentsOf(written);
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const text = printFile(written);
    if (text === written.file.source) return { text };
    const { file, diagnostics } = parse(original.path, text);
    if (diagnostics.length > 0 || !isSameTree(original, file)) return { problems: [refusal(original, file)] };
    written = new Written(file);
    if (commentsOf(written) !== comments) break;
  }
  return { problems: [refusal(original, written.file)] };
}

export function formatVerified(path: string, text: string): Formatted {
  const { file, diagnostics } = parse(path, text);
  if (diagnostics.length > 0) return { problems: diagnostics };
  try {
    return settle(file);
  } catch (thrown) {
    if (!isStackOverflow(thrown)) throw thrown;
    return { problems: [tooDeepForHost(file.at)] };
  }
}
