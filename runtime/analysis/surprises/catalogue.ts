import { defineWarning } from "../../syntax/diagnostic.ts";

export const stateReadsState = defineWarning("state_reads_state", (name: string, other: string) => ({
  message: `\`${name}\` takes its first value from \`${other}\`, and does not follow it after that`,
  hint: `for a value that follows, write \`let ${name} = ...\``,
}));

export const letNotRedrawn = defineWarning("let_not_redrawn", (name: string) => ({
  message: `the page shows \`${name}\`, and is not redrawn when this assigns it`,
  hint: `declare it as \`state ${name} = ...\``,
}));

export const fieldOfError = defineWarning("field_of_error", (call: string, field: string) => ({
  message: `\`${call}\` may give an error, which has no \`${field}\``,
  hint: `pass the error on with \`${call}(...)?.${field}\`, or test for it with \`is_err\``,
}));

export const scriptJsonTwice = defineWarning("script_json_twice", () => ({
  message: "a hole in a script is written as JSON already, so this gives the script a string",
  hint: "put the value itself in the hole",
}));

export const wordsJoined = defineWarning("words_joined", (tag: string) => ({
  message: `the line break between the text and this \`<${tag}>\` is dropped, so their words run together`,
  hint: 'put them on one line, or end the first line with `{" "}`',
}));

export const topLevelOnly = defineWarning("top_level_only", (name: string) => ({
  message: `\`${name}\` works only while the program starts, and fails in a request`,
  hint: "call it at the top level",
}));

export const browserOnly = defineWarning("browser_only", (name: string) => ({
  message: `\`${name}\` works only in the browser, and this code runs on the server, where it does nothing`,
  hint: "call it in a component",
}));

export const argumentValue = defineWarning("argument_value", (name: string, problem: string) => ({
  message: `\`${name}\` will fail: ${problem}`,
}));
