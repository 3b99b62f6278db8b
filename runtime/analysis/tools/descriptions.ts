import type { SourceFile } from "../../syntax/ast.ts";
import type { Report } from "../../syntax/diagnostic.ts";
import { walk } from "../../syntax/walk.ts";
import { descriptionInvisibleCharacter } from "./catalogue.ts";

const firstInvisible = (text: string) =>
  /[\p{Default_Ignorable_Code_Point}\p{Bidi_Control}\u2028\u2029\ufff9-\ufffb]|(?![\t\n])\p{Cc}/u.exec(text);

/** Blanks the invisible characters that have a proper use: in an emoji, or between letters of a script that joins them. */
const withoutShaping = (text: string) =>
  text.replace(
    /(?<=\p{Emoji})[\ufe0e\ufe0f]|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})|(?<=[\u0620-\u0dff])[\u200c\u200d](?=[\u0620-\u0dff])/gu,
    " ",
  );

const DESCRIPTION_LINE = /\/\/[/!].*/s;

/** Reports each line of a description that could hide something from a person who reads the code. */
export function checkDescriptions(file: SourceFile, report: Report): void {
  if (!DESCRIPTION_LINE.test(file.source) || !firstInvisible(file.source)) return;
  // A `///` line may also stand inside a template. So only lines that the tree holds as descriptions are reported.
  const described = new Set<string>();
  walk(file, (node) => {
    if ("doc" in node) for (const line of node.doc?.split("\n") ?? []) described.add(line.trim());
  });
  let start = 0;
  file.source.split("\n").forEach((text, index) => {
    const comment = DESCRIPTION_LINE.exec(text);
    const found = comment && described.has(comment[0].slice(3).trim()) && firstInvisible(withoutShaping(comment[0]));
    if (found) {
      const offset = start + comment.index + found.index;
      const at = { file: file.path, start: offset, end: offset + found[0].length, line: index + 1 };
      const code = (found[0].codePointAt(0) as number).toString(16).toUpperCase().padStart(4, "0");
      report(descriptionInvisibleCharacter(at, code));
    }
    start += text.length + 1;
  });
}
