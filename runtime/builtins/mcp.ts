import type { Context } from "../context/context.ts";
import { DoorSettings } from "../mcp/settings.ts";
import { fail } from "../values/failure.ts";
import { entriesOf } from "../values/map.ts";
import { nestedText, textOf } from "../values/print.ts";
import type { Fn, Value, ValueMap } from "../values/value.ts";
import { group } from "./declare.ts";

function checkQuestion(text: string): void {
  if (text.trim() === "") fail("the question is empty");
}

function confirm(ctx: Context, text: string): Value {
  checkQuestion(text);
  return ctx.toolCall ? ctx.toolCall.ask({ kind: "confirm", site: ctx.site, text }) : true;
}

function about(ctx: Context, text: string, map: ValueMap, fallback: string | null): Value {
  checkQuestion(text);
  const choices = entriesOf(map).map(([key, title]) => [key, textOf(title, ctx.mask)] as const);
  if (choices.length === 0) fail("there are no choices to pick from");
  if (fallback !== null && !choices.some(([key]) => key === fallback)) {
    fail(`the default ${nestedText(fallback)} is not one of the choices (${choices.map(([key]) => key).join(", ")})`);
  }
  return ctx.toolCall ? ctx.toolCall.ask({ kind: "about", site: ctx.site, text, choices, fallback }) : fallback;
}

function addHook(hooks: Fn[], hook: Fn): null {
  hooks.push(hook);
  return null;
}

const managing = () => import("../mcp/tokens/managing.ts");

export const MCP = group("Tools for AI clients", [
  {
    name: "confirm",
    signature: "(str) -> bool",
    summary: "Asks the person at the AI client for a yes before a tool goes on.",
    where: "server",
    needsSite: true,
    run: confirm,
  },
  {
    name: "about",
    signature: "(str, map, str | null) -> str | null",
    summary: "Asks the person at the AI client to pick one of the choices, and gives its key.",
    where: "server",
    needsSite: true,
    run: about,
  },
  {
    name: "mcp_token",
    signature: "(map | null=) -> str",
    summary: "Makes a token with which an AI client calls the program's tools as the signed-in user.",
    where: "server",
    waits: "always",
    load: async () => (await managing()).makeToken,
  },
  {
    name: "mcp_tokens",
    signature: "(map | null=) -> list",
    summary: "Lists the signed-in user's live tokens, oldest first.",
    where: "server",
    waits: "always",
    load: async () => (await managing()).listTokens,
  },
  {
    name: "revoke_mcp_token",
    signature: "(str, map | null=) -> bool",
    summary: "Ends one of the signed-in user's tokens by its id, and gives whether there was one.",
    where: "server",
    waits: "always",
    changes: "always",
    load: async () => (await managing()).revokeToken,
  },
  {
    name: "mcp_guard",
    signature: "(fn) -> null",
    summary: "Decides, for each caller, which tools can be listed and called.",
    where: "top",
    keepsCallback: true,
    run: (ctx: Context, guard: Fn) => addHook(ctx.program.state(DoorSettings).guards, guard),
  },
  {
    name: "on_tool_call",
    signature: "(fn) -> null",
    summary: "Runs a function after each finished tool call, for an audit trail.",
    where: "top",
    keepsCallback: true,
    run: (ctx: Context, auditor: Fn) => addHook(ctx.program.state(DoorSettings).auditors, auditor),
  },
  {
    name: "mcp_oauth",
    signature: "(map) -> null",
    summary: "Lets hosted AI clients connect with the door's URL alone, through sign-in and a consent page.",
    where: "top",
    keepsCallback: true,
    load: async () => (await import("../mcp/oauth/server.ts")).enableOAuth,
  },
]);
