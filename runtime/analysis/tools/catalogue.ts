import { MAX_INSTRUCTIONS_LENGTH } from "../../mcp/instructions.ts";
import type { Span } from "../../syntax/ast.ts";
import { defineError, defineWarning } from "../../syntax/diagnostic.ts";
import type { LateQuestion } from "./question-order.ts";

const place = ({ file, line }: Span) => `${file}:${line}`;

export const questionAfterChange = defineError("question_after_change", ({ at, question, change }: LateQuestion) => ({
  message: `${question.what}${at === question.at ? "" : ` (${place(question.at)})`} asks after a change: ${change.what} at ${place(change.at)}`,
  hint: "ask every question first: the tool runs again from the top after each answer, so the change would be repeated",
}));

export const aboutNoChoices = defineError("about_no_choices", () => ({
  message: "`about` has no choices to pick from",
  hint: 'give a map from each key to its text, such as { small: "Small", large: "Large" }',
}));

export const aboutDefaultUnknown = defineError("about_default_unknown", (given: string, keys: readonly string[]) => ({
  message: `\`about\`: the default ${JSON.stringify(given)} is not one of the choices`,
  hint: `use one of ${keys.join(", ")}, or null for no default`,
}));

export const askInTool = defineError("ask_in_tool", (tool: string) => ({
  message: `\`ask\` is a page's dialog, and the tool \`${tool}\` has no page: a tool asks with \`confirm\` or \`about\``,
  hint: 'for a yes, write `if confirm("...") { ... }`',
}));

export const askWithChoices = defineError("ask_with_choices", () => ({
  message: "`ask` takes no choices and default: a question with three arguments is `about`, in a tool",
  hint: "in a page, offer the choices with a <select> or with buttons",
}));

export const toolNameInvalid = defineError("tool_name_invalid", (name: string) => ({
  message: `MCP does not allow the tool name \`${name}\``,
  hint: "use 1 to 64 of A-Z, a-z, 0-9 and _",
}));

export const toolParameterNotJson = defineError(
  "tool_parameter_not_json",
  (tool: string, name: string, type: string) => ({
    message: `the parameter \`${name}\` of the tool \`${tool}\` needs ${type}, which JSON cannot carry`,
    hint: "a client can send text, numbers, bools, lists and records",
  }),
);

export const toolResultNotData = defineError("tool_result_not_data", (tool: string, what: string) => ({
  message: `the tool \`${tool}\` can only give ${what}, and a client needs data`,
  hint: "give text, a list or a record, and let a route make the page from it",
}));

export const descriptionInvisibleCharacter = defineError("description_invisible_character", (code: string) => ({
  message: `this description holds the invisible character U+${code}`,
  hint: "remove it: a model reads what a person reviewing the code cannot see",
}));

export const toolUndescribed = defineWarning("tool_undescribed", (tool: string) => ({
  message: `the tool \`${tool}\` has no description`,
  hint: "write a /// line above it: a model chooses tools by what that says",
}));

export const toolParameterUntyped = defineWarning("tool_parameter_untyped", (tool: string, name: string) => ({
  message: `the parameter \`${name}\` of the tool \`${tool}\` has no type, so a client may send anything`,
  hint: `give it one, such as \`${name}: str\``,
}));

export const toolEffectsUndeclared = defineWarning(
  "tool_effects_undeclared",
  (tool: string, effects: readonly string[]) => ({
    message: `the tool \`${tool}\` uses ${effects.map((effect) => `\`${effect}\``).join(", ")} and has no \`with\``,
    hint: `write \`with ${effects.join(", ")}\` before its body, and it can never do more`,
  }),
);

export const instructionsTooLong = defineWarning("instructions_too_long", (length: number) => ({
  message: `the server's instructions come to ${length} characters, and clients cut them at about ${MAX_INSTRUCTIONS_LENGTH}`,
  hint: "shorten the //! lines, and say what concerns one tool in its own /// lines",
}));
