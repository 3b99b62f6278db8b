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

const question = { type: "str", about: "What the person is asked" };
const ofUser = {
  type: "map?",
  about: "Whose tokens",
  optional: true,
  options: {
    user: { type: "any", about: "Another user. Quillo does not check who is asking", default: "`session().user`" },
  },
} as const;

export const MCP = group("Tools for AI clients", [
  {
    name: "confirm",
    parameters: { question },
    result: "bool",
    summary: "Asks the person at the AI client for a yes before a tool goes on.",
    where: "server",
    needsSite: true,
    asks: true,
    run: confirm,
  },
  {
    name: "about",
    parameters: {
      question,
      choices: { type: "map", about: "From each key to the text that the person sees" },
      default: { type: "str?", about: "The key that is picked at first and when no one can be asked, or `null`" },
    },
    result: "str?",
    summary: "Asks the person at the AI client to pick one of the choices, and gives its key.",
    where: "server",
    needsSite: true,
    asks: true,
    run: about,
  },
  {
    name: "mcp_token",
    parameters: {
      options: {
        type: "map?",
        about: "Whom the token stands for, how long, and for what",
        optional: true,
        options: {
          max_age: {
            type: "num | str",
            duration: true,
            about: 'How long it lasts: seconds, or a duration such as `"12h"`',
            default: "the time that the session has left if the program gave it a `max_age`, or else 30 days",
          },
          user: {
            type: "any",
            about: "Who the caller is, for a program that does not keep that in the session",
            default: "`session().user`",
          },
          label: { type: "str", about: "A name for the person to know it by, in `mcp_tokens()`" },
          read_only: {
            type: "bool",
            about: "Lets it list and call only the tools that change nothing",
            default: "`false`",
          },
          tools: { type: "list<str>", about: "The names of the only tools that it can list and call", default: "all" },
        },
      },
    },
    result: "str",
    summary: "Makes a token with which an AI client calls the program's tools as the signed-in user.",
    where: "server",
    waits: "always",
    load: async () => (await managing()).makeToken,
  },
  {
    name: "mcp_tokens",
    parameters: { options: ofUser },
    result: "list",
    summary: "Lists the signed-in user's live tokens, oldest first.",
    where: "server",
    waits: "always",
    load: async () => (await managing()).listTokens,
  },
  {
    name: "revoke_mcp_token",
    parameters: { id: { type: "str", about: "The token's `id` in `mcp_tokens()`" }, options: ofUser },
    result: "bool",
    summary: "Ends one of the signed-in user's tokens by its id, and gives whether there was one.",
    where: "server",
    waits: "always",
    changes: "always",
    load: async () => (await managing()).revokeToken,
  },
  {
    name: "mcp_guard",
    parameters: {
      guard: {
        type: "fn",
        about: "Gets `{ name, read_only }`, and says whether the caller may use that tool",
        callback: { arguments: ["any"], runs: "later" },
      },
    },
    result: "null",
    summary: "Decides, for each caller, which tools can be listed and called.",
    where: "top",
    run: (ctx: Context, guard: Fn) => addHook(ctx.program.state(DoorSettings).guards, guard),
  },
  {
    name: "on_tool_call",
    parameters: {
      hook: { type: "fn", about: "Gets the record of a call", callback: { arguments: ["any"], runs: "later" } },
    },
    result: "null",
    summary: "Runs a function after each finished tool call, for an audit trail.",
    where: "top",
    run: (ctx: Context, auditor: Fn) => addHook(ctx.program.state(DoorSettings).auditors, auditor),
  },
  {
    name: "mcp_oauth",
    parameters: {
      options: {
        type: "map",
        about: "Where people sign in, and where the site is",
        options: {
          sign_in: {
            type: "str",
            about:
              "The path of your sign-in page. A visitor who is not signed in is sent there with `?next=...`: redirect to that afterwards",
          },
          url: {
            type: "str | list | fn",
            about:
              'The public address, such as `"https://app.example"`, a list of several, or a function from a tenant\'s name to its address. On loopback it can be left out',
            callback: { arguments: ["any"], runs: "later" },
          },
        },
      },
    },
    result: "null",
    summary: "Lets hosted AI clients connect with the door's URL alone, through sign-in and a consent page.",
    where: "top",
    load: async () => (await import("../mcp/oauth/server.ts")).enableOAuth,
  },
]);
