import { MAX_INSTRUCTIONS_LENGTH } from "../../mcp/instructions.ts";
import type { Span } from "../../syntax/ast.ts";
import { defineError, defineWarning } from "../../syntax/diagnostic.ts";
import { placeText } from "../../values/failure.ts";
import type { LateQuestion } from "./question-order.ts";

export const questionAfterChange = defineError("question_after_change", ({ at, question, change }: LateQuestion) => ({
  message: `${question.what}${at === question.at ? "" : ` (${placeText(question.at)})`} asks after a change: ${change.what} at ${placeText(change.at)}`,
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
  (tool: string, name: string, type: string, kind: string) => ({
    message: `the parameter \`${name}\` of the ${kind} \`${tool}\` needs ${type}, which JSON cannot carry`,
    hint: "a client can send text, numbers, bools, lists and records",
  }),
);

export const toolResultNotData = defineError("tool_result_not_data", (tool: string, what: string, kind: string) => ({
  message: `the ${kind} \`${tool}\` can only give ${what}, and a client needs data`,
  hint: `give text, a list${kind === "tool" ? ", a record or a component" : " or a record"}, and let a route make the page`,
}));

export const descriptionInvisibleCharacter = defineError("description_invisible_character", (code: string) => ({
  message: `this description holds the invisible character U+${code}`,
  hint: "remove it: a model reads what a person reviewing the code cannot see",
}));

export const toolUndescribed = defineWarning("tool_undescribed", (tool: string, kind: string) => ({
  message: `the ${kind} \`${tool}\` has no description`,
  hint: "write a /// line above it: a model chooses tools by what that says",
}));

export const toolParameterUntyped = defineWarning(
  "tool_parameter_untyped",
  (tool: string, name: string, kind: string) => ({
    message: `the parameter \`${name}\` of the ${kind} \`${tool}\` has no type, so a client may send anything`,
    hint: `give it one, such as \`${name}: str\``,
  }),
);

export const toolEffectsUndeclared = defineWarning(
  "tool_effects_undeclared",
  (tool: string, effects: readonly string[], kind: string) => ({
    message: `the ${kind} \`${tool}\` uses ${effects.map((effect) => `\`${effect}\``).join(", ")} and has no \`with\``,
    hint: `write \`with ${effects.join(", ")}\` before its body, and it can never do more`,
  }),
);

export const instructionsTooLong = defineWarning("instructions_too_long", (length: number) => ({
  message: `the server's instructions come to ${length} characters, and clients cut them at about ${MAX_INSTRUCTIONS_LENGTH}`,
  hint: "shorten the //! lines, and say what concerns one tool in its own /// lines",
}));

export const resourceUriInvalid = defineError("resource_uri_invalid", (problem: string) => ({
  message: `this resource's URI is not valid: ${problem}`,
  hint: 'a URI looks like "note://latest", and one with variables like "note://{id}"',
}));

export const resourceVariableUnknown = defineError("resource_variable_unknown", (resource: string, name: string) => ({
  message: `the URI has the variable \`${name}\`, and \`${resource}\` has no such parameter`,
  hint: `add the parameter, such as \`${name}: str\``,
}));

export const resourceParameterUnfilled = defineError("resource_parameter_unfilled", (name: string) => ({
  message: `nothing in the resource's URI is sure to give \`${name}\` a value`,
  hint: `write \`{${name}}\` in the URI, or give the parameter a default`,
}));

export const resourceUriTwice = defineError("resource_uri_twice", (first: string, at: Span) => ({
  message: `the resource \`${first}\` (${placeText(at)}) already answers every URI of this one`,
  hint: "give each resource a URI of its own",
}));

export const resourceChanges = defineError("resource_changes", (resource: string, what: string) => ({
  message: `the resource \`${resource}\` may not change anything, and ${what} does`,
  hint: "clients read a resource without asking, and again after each write: make this a tool",
}));

export const resourceAsks = defineError("resource_asks", (resource: string, question: string) => ({
  message: `the resource \`${resource}\` cannot ask with \`${question}\`: it is also read with no one watching`,
  hint: "put what it needs in its URI, or make it a tool",
}));

export const formInvalid = defineError("form_invalid", (problem: string) => ({
  message: `\`ask_for\`: ${problem}`,
  hint: "a form's fields are text, numbers, bools, dates, a union of texts or a list of one; take secrets on a page of your own",
}));
