import { find } from "../dom.ts";

const STRING = /"(?:[^"\\]|\\.)*"/g;

/** The compiler writes a statement a line, with no indentation. */
function indented(code: string): string {
  let depth = 0;
  const lines = code.split("\n").map((line) => {
    const indent = "  ".repeat(Math.max(0, line.startsWith("}") ? depth - 1 : depth));
    const bare = line.replace(STRING, "");
    depth += bare.split("{").length - bare.split("}").length;
    return indent + line;
  });
  return lines.join("\n");
}

/** Empty code stands for a program that has not been run. */
export function showCode(code: string) {
  find("#code").textContent = indented(code) || "Run the program to see the JavaScript that it is compiled to.";
}
