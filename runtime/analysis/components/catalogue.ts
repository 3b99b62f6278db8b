import { defineError, defineWarning } from "../../syntax/diagnostic.ts";

const MOVE_IT = "move that work into a `server fn`, or do it in the route and pass the result as a prop";

/** The start of a message. `owner` is the code at fault, and `component` a component that uses it. */
const runsInBrowser = (owner: string, component: string) =>
  owner === component
    ? `the component \`${component}\` runs in the browser`
    : `\`${owner}\` runs in the browser, as part of the component \`${component}\``;

export const componentServerOnly = defineError(
  "component_server_only",
  (what: string, owner: string, component: string) => ({
    message: `\`${what}\` works only on the server, but ${runsInBrowser(owner, component)}`,
    hint: what === "env" ? 'the browser may read only `env("PUBLIC_...")`, with the name written out' : MOVE_IT,
  }),
);

export const componentServerVariable = defineError(
  "component_server_variable",
  (name: string, owner: string, component: string) => ({
    message: `the server assigns \`${name}\`, but ${runsInBrowser(owner, component)}`,
    hint: "read it in a `server fn`, which `live` can follow, or pass it as a prop",
  }),
);

export const componentServerConstant = defineError(
  "component_server_constant",
  (name: string, source: string, owner: string, component: string) => ({
    message: `\`${name}\` is made from \`${source}\`, which stays on the server, but ${runsInBrowser(owner, component)}`,
    hint: "use it in a `server fn`; or, if visitors may see it, pass it as a prop",
  }),
);

export const componentToolQuestion = defineError(
  "component_tool_question",
  (name: string, owner: string, component: string) => ({
    message: `\`${name}\` is for tools, but ${runsInBrowser(owner, component)}: a page asks its visitor with \`ask\``,
    hint: 'write `if ask("...") { ... }` in a handler',
  }),
);

export const componentWaitsToDraw = defineError("component_waits_to_draw", (name: string, component: string) => ({
  message: `\`${name}\` waits, so the markup, \`let\`s and statements of the component \`${component}\` cannot call it`,
  hint: "call it in a handler, in `@mount` or as a state's first value; to keep a server fn's answer fresh, use `live`",
}));

export const componentKeyParameter = defineError("component_key_parameter", (component: string) => ({
  message: `the component \`${component}\` cannot have a parameter named \`key\`: that attribute tells rows apart`,
  hint: "give the parameter another name, such as `id`",
}));

export const componentCalled = defineError("component_called", (component: string) => ({
  message: `\`${component}\` is a component, and cannot be called as a function`,
  hint: `write it as a tag: \`<${component}/>\``,
}));

export const componentNested = defineError("component_nested", (component: string) => ({
  message: `the component \`${component}\` must be declared at the top level`,
  hint: "move it out, and pass what it needs as props",
}));

export const componentUnknownProp = defineError("component_unknown_prop", (prop: string, component: string) => ({
  message: `the component \`${component}\` has no parameter \`${prop}\``,
}));

export const componentBodyAssignment = defineWarning("component_body_assignment", (name: string) => ({
  message: `this assignment to \`${name}\` runs once, and not again when what it reads changes`,
  hint: `for a value that follows others, write \`let ${name} = ...\``,
}));

export const componentLetAssigned = defineWarning("component_let_assigned", (name: string) => ({
  message: `this statement runs again when what it reads changes, but \`${name}\` is neither reset nor redrawn`,
  hint: `work it out inside its \`let\`, as in \`let ${name} = { ... }\``,
}));

export const stateNested = defineError("state_nested", (name: string) => ({
  message: `the state \`${name}\` must be declared directly in its component's body`,
  hint: "move it up; for a state in each row, make the row a component",
}));

export const stateOutsideComponent = defineWarning("state_outside_component", (name: string) => ({
  message: `outside a component, the state \`${name}\` is a plain variable, and changing it redraws nothing`,
  hint: "write `let`, or make this a `component`",
}));

export const bindAttribute = defineError("bind_attribute", (attribute: string, tag: string) => ({
  message: `\`${attribute}\` cannot be bound on \`<${tag}>\``,
  hint: "`bind:` takes a control's `value`, `checked` or `indeterminate`, or the `open` of `details` or `dialog`",
}));

export const bindTarget = defineError("bind_target", (attribute: string) => ({
  message: `\`${attribute}\` needs the name of a state or a local variable`,
  hint: "for a field or a prop, set the attribute and handle the change yourself",
}));

export const eventModifier = defineError("event_modifier", (attribute: string) => ({
  message: `\`${attribute}\`: events have no modifiers`,
  hint: "do it in the handler, as in `(event) => event.preventDefault()`",
}));

export const styleMisplaced = defineError("style_misplaced", () => ({
  message: "`style` must be the first statement of a component or a view",
  hint: "keep all of its rules in that one `style`",
}));

export const styleNotConstant = defineError("style_not_constant", (name: string) => ({
  message: `a \`style\` is the same for every instance, so it cannot read \`${name}\``,
  hint: 'set a custom property on an element, as in `style={{ "--size": size }}`, and use `var(--size)`',
}));

export const liveMisplaced = defineError("live_misplaced", () => ({
  message: "in a component, `live` must be the whole first value of a state",
  hint: "write `state rows = live(loader)`, and work from `rows`",
}));

export const liveLoader = defineError("live_loader", (given: string | null) => ({
  message: `\`live\` needs the name of a \`server fn\`${given ? `, and \`${given}\` is not one` : ""}`,
  hint: "its arguments follow it: `live(loader, a, b)`",
}));

export const liveOptions = defineError("live_options", () => ({
  message: '`live` has one option, `every`: a number of milliseconds, or text such as "500ms", "3s" or "1m"',
}));

export const waitingArgument = defineError("waiting_argument", () => ({
  message: "`waiting` needs the name of a state",
}));

export const jsName = defineError("js_name", (builtin: string) => ({
  message: `\`${builtin}\` needs its name written out as a dotted path, such as "localStorage.getItem"`,
}));

export const jsBlocked = defineWarning("js_blocked", (path: string) => ({
  message: `\`${path}\` is blocked, since it can turn text into code, so this call will fail`,
  hint: "for timers, use `run_after` and `every`; for content, write markup",
}));
