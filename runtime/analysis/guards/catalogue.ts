import type { Span } from "../../syntax/ast.ts";
import { type Diagnostic, defineError, defineWarning } from "../../syntax/diagnostic.ts";
import { suggesting } from "../check/catalogue.ts";

export const conditionNumber = defineError("condition_number", (what: string) => ({
  message: `${what} is a number, and every number is true, even 0`,
  hint: "compare it, as in `count > 0` or `count != 0`",
}));

const hint = (name: string) =>
  `move the check into middleware, as in \`routes /admin | staff { ... }\`, or make the same check in \`${name}\` too`;

/** `shownBy` is a route or a tool. */
export const serverFnUnguarded = defineError(
  "server_fn_unguarded",
  (name: string, shownBy: string, isTool = false) => ({
    message: `anyone could call \`${name}\`: \`${shownBy}\` chooses who gets its ${isTool ? "component" : "page"} in its own code, which does not run for the call`,
    hint: isTool ? `move the check into \`mcp_guard\`, or make the same check in \`${name}\` too` : hint(name),
  }),
);

export const serverFnOnlyHidden = defineError("server_fn_only_hidden", (name: string) => ({
  message: `anyone who gets the page could call \`${name}\`: its component only hides the way to it from those without the role`,
  hint: `make the same check in \`${name}\` too`,
}));

export const routeOutsideGroup = defineWarning("route_outside_group", (path: string, prefix: string) => ({
  message: `\`${path}\` is not inside \`routes ${prefix}\`, so that group's middleware does not guard it`,
  hint: `move it into the group; if it is meant for everyone, put it in a \`routes ${prefix}\` of its own`,
}));

export const serverFnOutOfReach = defineWarning("server_fn_out_of_reach", (name: string, route: string) => ({
  message: `\`${name}\` may refuse the page of \`${route}\`, whose own check does not run for the call: only the middleware of its other pages counts`,
  hint: hint(name),
}));

export const toolUnguarded = defineError("tool_unguarded", (name: string, route: string) => ({
  message: `anyone who is signed in could call \`${name}\` as a tool: the middleware of \`${route}\` does not run for that`,
  hint: `make the same check in \`mcp_guard\`, or in \`${name}\` itself`,
}));

export const responseUnsent = defineError("response_unsent", (callee: string) => ({
  message: `the response that \`${callee}\` makes is never sent, so the code after it runs for everyone`,
  hint: `write \`return ${callee}(...)\` in a route or middleware, or end the request from any depth with \`reply\``,
}));

export const refusalUnsent = defineError("refusal_unsent", (callee: string) => ({
  message: `\`${callee}\` may give a response that refuses, and here that counts as any other value, so the code goes on`,
  hint: `use \`${callee}\` as middleware, or let it end the request with \`reply\`, as in \`reply 303 redirect(...)\``,
}));

export const guardNameUnknown = defineError("guard_name_unknown", (name: string, near: string | null) =>
  suggesting(`no tool is named "${name}", so this guard does not cover it`, near, "write the name of its function"),
);

export const guardIneffective = defineError("guard_ineffective", (message: string, hint: string) => ({
  message,
  hint,
}));

/** Makes an error of a warning, for where a guard depends on the code that it is about. */
export const inGuard = ({ at, message, hint }: Diagnostic): Diagnostic => guardIneffective(at, message, `${hint}`);

export const letHidesGuarded = (at: Span, name: string): Diagnostic =>
  guardIneffective(
    at,
    `this makes a new \`${name}\`, and the one that a guard tests stays as it was`,
    "leave out `let`",
  );

export const serverFnUnconfined = defineError(
  "server_fn_unconfined",
  (name: string, argument: string, parameter: string) => ({
    message: `the middleware checks \`:${parameter}\`, but a caller can give \`${name}\` any \`${argument}\``,
    hint: `look it up from \`request.params.${parameter}\` in \`${name}\`, or pass \`${parameter}\` itself and use that instead`,
  }),
);

export const headerCapitals = defineError("header_capitals", (name: string) => ({
  message: `a request's header names are in lower case, so "${name}" is never found`,
  hint: `write "${name.toLowerCase()}"`,
}));

type Remedy = "test" | "option" | "reply" | "err";

const remedies = (callee: string): Record<Remedy, string> => ({
  test: `write \`if !${callee}(...) { reply ... }\``,
  option: `write \`if !${callee}(...) { reply ... }\`, or pass the option \`reply: true\``,
  reply: `let \`${callee}\` end the request itself, with \`reply 403 ...\` in place of its \`return\``,
  err: "keep the result and test it, or refuse inside the transaction with `err(...)` or `reply 409 ...`",
});

export const verdictDropped = defineError("verdict_dropped", (callee: string, remedy: Remedy) => ({
  message: `nothing reads the answer of \`${callee}\`, so it stops no one`,
  hint: remedies(callee)[remedy],
}));

export const validationIgnored = defineError("validation_ignored", () => ({
  message: "nothing asks whether `validate` found errors, so wrong data goes on",
  hint: "write `let { value, errors } = validate(...)`, and then `if value == null { reply 422 ... }`",
}));

export const middlewareOpen = defineError("middleware_open", (name: string, returnsEarly = false) => ({
  message: returnsEarly
    ? `this \`return\` gives nothing, so ${name} lets these visitors through`
    : `${name} judges visitors who are signed in, and lets all others through`,
  hint: returnsEarly
    ? "write `return false` to refuse them, or `return true` to let them in"
    : "give `false` for them to refuse, as in `else { false }`, or `true` to let them in",
}));

export const comparisonMissing = defineError("comparison_missing", () => ({
  message: "this text is compared with nothing, and is true by itself, so the test always passes",
  hint: 'compare each one, as in `role == "admin" || role == "owner"`, or use `contains`',
}));

export const neverEqual = defineError("never_equal", (reason: string, hint: string) => ({
  message: `these two are never equal: ${reason}`,
  hint,
}));

export const changesUnread = defineError("changes_unread", () => ({
  message: "this statement refuses by changing no row, and nothing asks whether it did",
  hint: "test its `changes`, as in `if db.exec(...)?.changes == 0 { reply 409 }`; if no row is fine, write `let _ =` before it",
}));

export const refusalInCallback = defineError("refusal_in_callback", (callee: string) => ({
  message: `this refusal only becomes an item of what \`${callee}\` gives, so the work goes on`,
  hint: "end the request from any depth with `reply`, as in `reply 422 ...`",
}));

export const identityShared = defineError("identity_shared", (name: string) => ({
  message: `all requests share \`${name}\`, so one visitor would be taken for another`,
  hint: "look the visitor up in a function, and call that from the middleware and from each route",
}));

export const identityReplaced = defineError("identity_replaced", (key: string) => ({
  message: `the request may hold its own \`${key}\`, which would replace this one`,
  hint: `write \`${key}\` after the spread`,
}));

export const identityFromCaller = defineError("identity_from_caller", (name: string, parameter: string) => ({
  message: `the page tells \`${name}\` about the visitor in \`${parameter}\`, but a caller can pass anything`,
  hint: `read \`session()\` in \`${name}\` instead`,
}));

export const identityFromCookie = defineError("identity_from_cookie", (name: string) => ({
  message: `a visitor can send any \`${name}\` cookie, so it does not say who they are`,
  hint: "store it with `set_session`, and read `session()`",
}));

export const fieldHiddenInPage = defineError("field_hidden_in_page", (name: string) => ({
  message: `\`${name}\` is shown only to some, but everyone's page holds it`,
  hint: "leave it out on the server for those who may not see it, in the route or the server fn",
}));

export const conditionFunction = defineError("condition_function", (what: string) => ({
  message: `${what} is a function, which is always true`,
  hint: "call it: add `()`",
}));

export const conditionCollection = defineError("condition_collection", (what: string, kind: string, hint: string) => ({
  message: `${what} is a ${kind}, and every ${kind} is true, whatever it holds`,
  hint,
}));

export const errorNotNull = defineError("error_not_null", (callee: string, compared: string) => ({
  message: `\`${callee}\` gives an error value when it goes wrong, and never ${compared}`,
  hint: "test it with `is_err`, or replace the error with `??`",
}));

export const refusalAdmits = defineError("refusal_admits", (instead: string) => ({
  message: "this value counts as a yes, so it refuses nothing",
  hint: `to refuse, ${instead}`,
}));

const TO_UNDO = "to undo the work, write `reply 409 ...`, or give `err(...)` for the caller to handle";
const TO_KEEP = "to keep it, give a map such as `{ kept: true }`, and answer after the transaction";

export const refusalCommits = defineError("refusal_commits", (isSure = true) => ({
  message: `this ${isSure ? "refuses" : "may be meant to refuse"}, and still commits what the transaction has written`,
  hint: `${TO_UNDO}; ${TO_KEEP}`,
}));

export const errorOnlyLogged = (at: Span): Diagnostic => ({
  ...refusalCommits(at),
  message: "if this is refused, that is only logged, and the transaction's other writes still commit",
  hint: "write `?` after the call",
});

export const commitPartial = defineWarning("commit_partial", () => ({
  message: "this commits the transaction's earlier writes without its later ones",
  hint: `${TO_UNDO}; ${TO_KEEP}`,
}));

export const refusalUndoes = defineWarning("refusal_undoes", (status: string) => ({
  message: `this answers ${status}, and so undoes what the transaction has written`,
  hint: `if that is meant, write \`reply ${status} ...\`; to keep the work, make the response after the transaction`,
}));

export const conflictLoses = defineError("conflict_loses", (message: string, hint: string) => ({ message, hint }));

export const sessionOutlivesUser = defineError("session_outlives_user", (key: string) => ({
  message: `a new user may get this one's \`${key}\`, and their sessions on other devices would then be the new user's`,
  hint: `call \`end_sessions(${key})\` too`,
}));
