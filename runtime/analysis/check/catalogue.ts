import type { Span } from "../../syntax/ast.ts";
import { type Diagnostic, defineError, defineWarning } from "../../syntax/diagnostic.ts";
import type { Misfit } from "./fit.ts";

/** The first line of a report is all that some tools show, so it holds the suggestion too. */
export const suggesting = (message: string, near: string | null, hint: string | null) => ({
  message: near ? `${message}: did you mean \`${near}\`?` : message,
  hint: near ? null : hint,
});
const partOf = (whole: string, { path, problem }: Misfit) =>
  `${path === "" ? whole : `\`${path.replace(/^\./, "")}\` of ${whole}`} ${problem}`;

// Names and files

export const nameUnknown = defineError("name_unknown", (name: string, near: string | null, hint: string) =>
  suggesting(`unknown name \`${name}\``, near, hint),
);

export const nameBeforeLet = defineError("name_before_let", (name: string, line: number, through?: string) => ({
  message: through
    ? `\`${through}\` uses \`${name}\` before its \`let\` has run`
    : `\`${name}\` is used before its \`let\``,
  hint: `move the \`let\` on line ${line} above this`,
}));

export const nameTwice = defineError("name_twice", (what: string, name: string, first: string) => ({
  message: `the ${what} \`${name}\` is declared twice`,
  hint: `the first is at ${first}; rename or remove one`,
}));

export const nameNotVariable = defineError("name_not_variable", (name: string, what: string) => ({
  message: `\`${name}\` is ${what}, so it cannot be assigned`,
  hint: "declare a variable with `let`",
}));

export const nameUnread = defineWarning("name_unread", (name: string) => ({
  message: `\`${name}\` is never read`,
  hint: `remove it, or name it \`_${name}\``,
}));

export const nameHidesBuiltin = defineWarning("name_hides_builtin", (name: string, what: "builtin" | "module") => ({
  message: `\`${name}\` hides the ${what} of that name, so your own is used here`,
  hint: "give it another name",
}));

export const keyTwice = defineWarning("key_twice", (key: string) => ({
  message: `the key \`${key}\` is written twice in this map`,
  hint: "the last value wins; remove the other",
}));

export const testMisplaced = defineWarning("test_misplaced", (name: string) => ({
  message: `the test "${name}" is never run, because its file's name does not end in \`.test.qwe\``,
  hint: "move it to a file such as app.test.qwe, which is also where `expect` and `visitor` are known",
}));

export const fileMissing = defineError("file_missing", (path: string) => ({
  message: `there is no file \`${path}\``,
  hint: "paths start at the main file's folder, whichever file they are written in",
}));

export const importMissing = defineError("import_missing", (name: string, path: string, near: string | null) =>
  suggesting(`\`${path}\` has no \`${name}\``, near, "only top-level functions, views and variables can be imported"),
);

export const moduleMissing = defineError("module_missing", (specifier: string, hint: string) => ({
  message: `the JavaScript module \`${specifier}\` cannot be found`,
  hint,
}));

export const exportMissing = defineError("export_missing", (name: string, specifier: string, near: string | null) =>
  suggesting(`\`${specifier}\` exports no \`${name}\``, near, "take a default export with `use default as NAME`"),
);

export const namePrivate = defineError("name_private", (name: string, path: string) => ({
  message: `\`${name}\` is private to \`${path}\``,
  hint: "remove `private` there, or call a public function that uses it",
}));

export const nameAmbiguous = defineError("name_ambiguous", (name: string, paths: string[]) => ({
  message: `\`${name}\` is defined in ${paths.map((path) => `\`${path}\``).join(" and in ")}`,
  hint: `say which: \`import ${paths[0]} use ${name}\``,
}));

export const nameNotTaken = defineWarning("name_not_taken", (name: string, path: string) => ({
  message: `\`${name}\` comes from \`${path}\`, which this file has not taken it from`,
  hint: `write \`import ${path} use ${name}\``,
}));

// Calls

export const callArgumentCount = defineError(
  "call_argument_count",
  (callee: string, takes: string, given: number, hint: string) => ({
    message: `${callee} takes ${takes}, but is given ${given}`,
    hint,
  }),
);

export const callArgumentType = defineError(
  "call_argument_type",
  (callee: string, parameter: string, misfit: Misfit, hint: string) => ({
    message: `${callee}: ${partOf(parameter, misfit)}`,
    hint,
  }),
);

export const optionUnknown = defineError(
  "option_unknown",
  (builtin: string, name: string, near: string | null, options: readonly string[]) =>
    suggesting(`\`${builtin}\`: unknown option \`${name}\``, near, `the options are ${options.join(", ")}`),
);

export const optionValue = defineError("option_value", (builtin: string, problem: string, near: string | null) =>
  suggesting(`\`${builtin}\`: ${problem}`, near, `see the reference for the options of \`${builtin}\``),
);

export const optionRange = defineWarning("option_range", (builtin: string, problem: string) => ({
  message: `\`${builtin}\`: ${problem}`,
  hint: "this call fails whenever it runs",
}));

export const callNotFunction = defineError("call_not_function", (name: string, found: string) => ({
  message: `${name ? `\`${name}\`` : "this"} is ${found}, not a function`,
  hint: "remove the brackets, or rename a variable that hides the function you meant",
}));

// Types and records

export const operatorMismatch = defineError(
  "operator_mismatch",
  (operator: string, found: string, hint: string | null) => ({
    message: `\`${operator}\` cannot take ${found}`,
    hint,
  }),
);

export const divisionByZero = defineError("division_by_zero", () => ({
  message: "this divides by zero, which fails",
  hint: "divide by `0.0` for a float's infinity",
}));

export const resultMismatch = defineError("result_mismatch", (fn: string, misfit: Misfit) => ({
  message: `${fn}: ${partOf("the result", misfit)}`,
  hint: "change the result, or the type after `->`",
}));

export const errorMismatch = defineError("error_mismatch", (fn: string, misfit: Misfit) => ({
  message: `${fn}: ${partOf("the error's payload", misfit)}`,
  hint: "change the payload, or the type after `!`",
}));

export const typeUnknown = defineError("type_unknown", (name: string, near: string | null) =>
  suggesting(
    `unknown type \`${name}\``,
    near,
    "declare it with `type`; a variable's name starts with a small letter, or is all capitals",
  ),
);

export const fieldUnknown = defineError(
  "field_unknown",
  (name: string, of: string, near: string | null, hint: string | null) =>
    suggesting(`${of} has no field \`${name}\``, near, hint),
);

export const recordMismatch = defineError("record_mismatch", (type: string, misfit: Misfit, fields: string) => ({
  message: partOf(`this \`${type}\``, misfit),
  hint: `\`${type}\` is ${fields}`,
}));

export const defaultMismatch = defineError("default_mismatch", (name: string, misfit: Misfit) => ({
  message: partOf(`the default of \`${name}\``, misfit),
  hint: "change the default or the type; `T?` also takes null",
}));

// Patterns

export const patternBindsTwice = defineError("pattern_binds_twice", (name: string) => ({
  message: `this pattern binds \`${name}\` twice`,
  hint: "use two names, and compare them in an `if` guard",
}));

export const patternNeverMatches = defineError("pattern_never_matches", (why: string) => ({
  message: `this pattern can never match: ${why}`,
  hint: "a `let` or `for` whose pattern misses fails",
}));

export const armUnreachable = defineWarning("arm_unreachable", (line: number) => ({
  message: `this arm never runs: the one on line ${line} takes its values first`,
  hint: "a bare name matches anything, and never compares; put a catch-all last",
}));

// Effects

export const effectUnknown = defineError(
  "effect_unknown",
  (name: string, near: string | null, all: readonly string[]) =>
    suggesting(`unknown effect \`${name}\``, near, `the effects are ${all.join(", ")}`),
);

const needing = (callee: string, effects: string, limit: string) => ({
  message: `\`${callee}\` needs the effect \`${effects}\`, which ${limit} does not allow`,
  hint: `add \`${effects}\` to that \`with\``,
});

export const effectMissing = defineError("effect_missing", needing);
export const effectThroughHelper = defineWarning("effect_through_helper", needing);

// Flow

export const assignToPart = defineError("assign_to_part", (part: string, example: string) => ({
  message: `${part} cannot be assigned, because values never change`,
  hint: `make a changed copy: \`${example}\``,
}));

export const codeUnreachable = defineWarning("code_unreachable", (keyword: string) => ({
  message: `this never runs, because of the \`${keyword}\` above it`,
  hint:
    keyword === "return" ? "a `return`'s value must start on its own line" : "remove it, or put the `reply` in an `if`",
}));

export const valueDropped = defineWarning("value_dropped", (what: string, hint: string) => ({
  message: `${what} is not used, and making it changes nothing`,
  hint,
}));

export const errorDropped = defineWarning("error_dropped", (callee: string) => ({
  message: `\`${callee}\` may give an error value, and dropping one is a failure`,
  hint: "pass it on with `?`, replace it with `??`, or ignore it with `let _ =`",
}));

export const ownErrorDropped = (at: Span): Diagnostic => ({
  ...errorDropped(at, "err"),
  message: "the result of `err` is not used, and dropping it is a failure",
  hint: "to stop with it, write `return err(...)`",
});

export const fallbackUnused = defineWarning("fallback_unused", () => ({
  message: "the left side is never null or an error value, so this `??` replaces nothing",
  hint: "`??` does not stop a failure: to do that, write `attempt(() => ...) ?? fallback`",
}));

export const tryInMap = defineWarning("try_in_map", () => ({
  message: "this `?` leaves only the lambda, so `map` keeps the error as an item",
  hint: "to stop at the first error, write `for item in items => f(item)?`",
}));

export const resultMissing = defineWarning("result_missing", (fn: string) => ({
  message: `\`${fn}\` returns a value on one path, and runs off its end on another`,
  hint: "end it with the value for that path, even if that is `null`",
}));

// Habits

export const habitForeign = defineError("habit_foreign", (written: string, instead: string) => ({
  message: `Quillo has no \`${written}\`: ${instead}`,
}));

export const alwaysTruthy = defineWarning("always_truthy", (what: string, found: string, hint: string) => ({
  message: `${what} is ${found}, which is always truthy`,
  hint,
}));

export const holeInString = defineWarning("hole_in_string", () => ({
  message: "`${` is plain text between quotes",
  hint: "use backticks to fill it in, or write `\\${` to keep it",
}));

export const indexOfMinusOne = defineWarning("index_of_minus_one", () => ({
  message: "`index_of` gives null when it finds nothing, never -1",
  hint: "compare with `null`, or use `contains`",
}));

// Markup

export const viewUnknown = defineError("view_unknown", (name: string, near: string | null) =>
  suggesting(`unknown view \`${name}\``, near, "declare it with `view`; an HTML tag is written in small letters"),
);

export const viewAttribute = defineError(
  "view_attribute",
  (view: string, problem: string, near: string | null, parameters: string) =>
    suggesting(`\`${view}\` ${problem}`, near, `it takes (${parameters})`),
);

export const handlerString = defineError("handler_string", (name: string) => ({
  message: `\`${name}\` is given a str, but a handler is a function`,
  hint: `in a component, write \`${name}={() => ...}\``,
}));

export const markupNesting = defineError("markup_nesting", (inner: string, outer: string) => ({
  message: `\`<${inner}>\` cannot stand inside \`<${outer}>\`: a browser would move it out`,
  hint: outer === "p" ? "use a `<div>` in place of the `<p>`" : "put them side by side",
}));

export const attributeForeign = defineWarning("attribute_foreign", (name: string, instead: string) => ({
  message: `\`${name}\` means nothing in HTML: write \`${instead}\``,
}));

export const titleOutsideHead = defineWarning("title_outside_head", () => ({
  message: "this `<title>` is outside `<head>`, where link previews and search engines do not look",
  hint: 'write `page_head({ title: "..." })`, which works from any depth',
}));

export const imageWithoutAlt = defineWarning("image_without_alt", () => ({
  message: "this `<img>` has no `alt`",
  hint: 'describe it for those who cannot see it, or write `alt=""` for decoration',
}));

export const childIsMap = defineWarning("child_is_map", (what: string) => ({
  message: `${what} is a map, so the page would show it as \`{ key: value }\``,
  hint: "read one of its fields",
}));

export const dollarBeforeHole = defineWarning("dollar_before_hole", () => ({
  message: "markup's holes are `{x}`, so this `$` shows in the page",
  hint: 'remove it, or write `{"$"}` or `{money.format(x)}` for a price',
}));

// Routes

export const routeHead = defineError("route_head", (path: string) => ({
  message: `the route \`${path}\` cannot have the method \`HEAD\``,
  hint: "write `GET`: it answers HEAD too",
}));

export const routeReserved = defineError("route_reserved", (path: string) => ({
  message: `\`${path}\` is under \`/_quillo/\`, which never reaches a route`,
  hint: "choose another path",
}));

export const routeNameTwice = defineError("route_name_twice", (name: string) => ({
  message: `this route binds \`${name}\` twice`,
  hint: `rename one: \`${name}: str as other\``,
}));

export const routeBraces = defineWarning("route_braces", (name: string) => ({
  message: `\`{${name}}\` is no part of the path: it is a pattern, and reads \`request.${name}\``,
  hint: `a path's parameter is written \`:${name}\``,
}));

export const routeShadowed = defineWarning("route_shadowed", (path: string, earlier: string) => ({
  message: `\`${path}\` never answers, because \`${earlier}\` takes its requests first`,
  hint: "routes are tried in order: move this one up",
}));

export const linkUnanswered = defineWarning("link_unanswered", (path: string, near: string | null) =>
  suggesting(`no route answers \`${path}\``, near, "add a `route GET` for it"),
);
