import type { Span } from "./ast.ts";
import { defineError } from "./diagnostic.ts";

export const unexpected = defineError("syntax_unexpected", (wanted: string, found: string, hint?: string) => ({
  message: `expected ${wanted}, but found ${found}`,
  hint,
}));

export const unclosed = defineError("syntax_unclosed", (what: string, closer: string) => ({
  message: `this ${what} is never closed`,
  hint: `end it with ${closer}`,
}));

export const strayCharacter = defineError("syntax_character", (character: string, hint?: string) => ({
  message: `${character} cannot stand here`,
  hint,
}));

export const badNumber = defineError("syntax_number", (text: string, why: string, hint?: string) => ({
  message: `the number \`${text.length > 48 ? `${text.slice(0, 45)}...` : text}\` ${why}`,
  hint,
}));

export const badEscape = defineError("syntax_escape", (text: string, hint: string) => ({
  message: `\`${text}\` is not an escape`,
  hint,
}));

export const foreignOperator = defineError("syntax_operator", (operator: string, hint: string) => ({
  message: `Quillo has no \`${operator}\` operator`,
  hint,
}));

export const chainedOperator = defineError("syntax_chained", (operator: string) => ({
  message: `\`${operator}\` does not chain`,
  hint: operator === ".." ? "for a step, write `range(start, end, step)`" : "join two tests: `a < b && b < c`",
}));

export const reservedWord = defineError("syntax_reserved", (word: string) => ({
  message: `\`${word}\` is a reserved word, so it cannot be a name`,
  hint: `choose another name, such as \`${word}_\``,
}));

export const badTarget = defineError("syntax_target", () => ({
  message: "only a variable can be assigned to",
  hint: "to compare, write `==`; to take a value apart, write `let [a, b] = ...`",
}));

export const notTopLevel = defineError("syntax_top_level", (form: string) => ({
  message: `${form} can only stand at the top level of a file`,
  hint: "move it out of the block, or close a `{` that was left open above",
}));

export const privateEndpoint = defineError("syntax_private", (form: string, name: string) => ({
  message: `the ${form} \`${name}\` is called from outside the program, so it cannot be \`private\``,
  hint: "remove `private`",
}));

export const badPath = defineError("syntax_path", (segment: string, hint: string) => ({
  message: `\`${segment}\` cannot stand here in a route's path`,
  hint,
}));

export const tooDeep = defineError("syntax_too_deep", (what: string) => ({
  message: what,
  hint: "give some of its parts a name with `let` or `fn`",
}));

export const tooDeepForHost = (at: Span) => tooDeep(at, "the code is nested too deeply for this host's stack");

export const wrongEndTag = defineError("syntax_end_tag", (open: string, line: number, found: string) => ({
  message: `\`</${found}>\` does not close \`<${open}>\`, which was opened on line ${line}`,
  hint: `write \`</${open}>\` first`,
}));

export const attributeTwice = defineError("syntax_attribute_twice", (name: string, tag: string) => ({
  message: `the attribute \`${name}\` is written twice on \`<${tag}>\``,
  hint: name === "class" ? 'join them: `class={["a", "b"]}`' : "remove one of them",
}));

export const handlerTemplate = defineError("syntax_handler_template", (name: string) => ({
  message: `\`${name}\` cannot take a template, because its values would run as script`,
  hint: `in a component, pass a function: \`${name}={() => ...}\``,
}));

export const foreignWord = defineError("habit_keyword", (word: string, instead: string) => ({
  message: `Quillo has no \`${word}\`: ${instead}`,
}));

export const holeInScriptText = defineError("syntax_script_hole", (where: string) => ({
  message: `this hole is inside ${where} of the script, where its value could run as code`,
  hint: 'a hole writes a whole JavaScript value, quotes included: write `let name = {name}`, or `"Hi " + {name}`',
}));
