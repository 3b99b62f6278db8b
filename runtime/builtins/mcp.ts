import type { Context } from "../context/context.ts";
import { attachmentValue } from "../mcp/attachments.ts";
import { fail } from "../values/failure.ts";
import { entriesOf } from "../values/map.ts";
import { toNumber } from "../values/numbers.ts";
import { nestedText, textOf } from "../values/print.ts";
import type { Float, Fn, Int, Value, ValueMap } from "../values/value.ts";
import { attachMcp } from "./attach-mcp.ts";
import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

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

function progress(
  ctx: Context,
  done: Int | Float,
  total: Int | Float | null = null,
  message: string | null = null,
): null {
  const report = { done: toNumber(done), total: total === null ? null : toNumber(total), message };
  if (!Number.isFinite(report.done) || !Number.isFinite(report.total ?? 0)) fail("progress is a finite number");
  ctx.toolCall?.reportProgress(report);
  return null;
}

function checkedUri(uri: string): string {
  if (/^[a-z][a-z\d+.-]*:./i.test(uri)) return uri.replace(/[^\x21-\x7e]+|["<>\\^`{|}]/g, encodeURI);
  return fail(`a URI begins with a scheme, as "invoice://7" does, and ${nestedText(uri)} does not`);
}

function checkedMediaType(type: string | null): string | null {
  if (type === null || /^[\w.+-]+\/[\w.+-]+( *;.*)?$/.test(type)) return type;
  return fail(`a media type looks like "image/png", and ${nestedText(type)} does not`);
}

type TextOptions = Partial<Record<string, string>>;

function mcpFile(_ctx: Context, content: Uint8Array | string, options: TextOptions = {}): Value {
  const { type = null, name = null, uri = null } = options;
  return attachmentValue({
    kind: "file",
    content,
    type: checkedMediaType(type),
    name,
    uri: uri === null ? null : checkedUri(uri),
  });
}

function mcpLink(_ctx: Context, given: string, options: TextOptions = {}): Value {
  const uri = checkedUri(given);
  const { type = null, name = uri, description = null } = options;
  return attachmentValue({ kind: "link", uri, name, description, type: checkedMediaType(type) });
}

function addHook(hooks: Fn[], hook: Fn): null {
  hooks.push(hook);
  return null;
}

const managing = () => import("../mcp/tokens/managing.ts");

const question = { type: "str", about: "What the person is asked" };
const outliveSession = {
  type: "bool",
  about: "Keeps it working after the person signs out of the browser. `end_sessions` and revocation still end it",
  default: "`false`",
};
const ofUser = optionalMap("Whose tokens", {
  user: { type: "any", about: "Another user. Quillo does not check who is asking", default: "`session().user`" },
});

export const MCP = group({ group: "Tools for AI clients", where: "server" }, [
  {
    name: "confirm",
    parameters: { question },
    result: "bool",
    summary: "Asks the person at the AI client for a yes before a tool goes on.",
    needsSite: true,
    asks: true,
    givesVerdict: true,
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
    needsSite: true,
    asks: true,
    run: about,
  },
  {
    name: "ask_for",
    parameters: {
      question,
      type: {
        type: "fn",
        about: "The name of a record type, which has a field for each input",
        callback: { arguments: ["any"], runs: "once" },
      },
    },
    result: "map",
    summary: "Asks the person at the AI client to fill in a form, and gives their answers as a record.",
    waits: "with-callback",
    needsSite: true,
    asks: true,
    load: async () => (await import("../mcp/questions/ask-for.ts")).askFor,
  },
  {
    name: "progress",
    parameters: {
      done: { type: "num", about: "How much of the work is done" },
      total: { type: "num?", about: "How much there is in all, if that is known", optional: true },
      message: { type: "str?", about: "What is being done, for the person to read", optional: true },
    },
    result: "null",
    summary: "Tells the AI client how far a slow tool has come.",
    run: progress,
  },
  {
    name: "mcp_file",
    parameters: {
      content: { type: "bytes | str", about: "What the file holds" },
      options: optionalMap("How the client should take it", {
        type: {
          type: "str",
          about: "Its media type",
          default: "told from the first bytes, or `text/plain` for a str",
        },
        name: { type: "str", about: "Its file name" },
        uri: { type: "str", about: "The URI of the resource that it is a copy of" },
      }),
    },
    result: "map",
    summary: "Makes an image, a sound or a file for a tool, a resource or a prompt to give.",
    run: mcpFile,
  },
  {
    name: "mcp_link",
    parameters: {
      uri: { type: "str", about: "A resource's URI, or a web address" },
      options: optionalMap("What the client is told of it", {
        name: { type: "str", about: "What it is called", default: "the URI" },
        description: { type: "str", about: "What it holds, for the model to decide whether to read it" },
        type: { type: "str", about: "Its media type" },
      }),
    },
    result: "map",
    summary: "Makes a link to a resource, which the AI client can read if it needs to.",
    run: mcpLink,
  },
  {
    name: "mcp_token",
    parameters: {
      options: optionalMap("Whom the token stands for, how long, and for what", {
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
        outlive_session: outliveSession,
        label: { type: "str", about: "A name for the person to know it by, in `mcp_tokens()`" },
        read_only: {
          type: "bool",
          about: "Lets it list and call only the tools that change nothing",
          default: "`false`",
        },
        tools: {
          type: "list<str>",
          about: "The names of the only tools, resources and prompts that it can use",
          default: "all",
        },
      }),
    },
    result: "str",
    summary: "Makes a token with which an AI client calls the program's tools as the signed-in user.",
    waits: "always",
    attach: attachMcp,
    load: async () => (await managing()).makeToken,
  },
  {
    name: "mcp_tokens",
    parameters: { options: ofUser },
    result: "list",
    summary: "Lists the signed-in user's live tokens, oldest first.",
    waits: "always",
    attach: attachMcp,
    load: async () => (await managing()).listTokens,
  },
  {
    name: "revoke_mcp_token",
    parameters: { id: { type: "str", about: "The token's `id` in `mcp_tokens()`" }, options: ofUser },
    result: "bool",
    summary: "Ends one of the signed-in user's tokens by its id, and gives whether there was one.",
    waits: "always",
    changes: "always",
    isRepeatable: true,
    attach: attachMcp,
    load: async () => (await managing()).revokeToken,
  },
  {
    name: "mcp_guard",
    parameters: {
      guard: {
        type: "fn",
        about: "Gets `{ name, kind, read_only }`, and says whether the caller may use that tool, resource or prompt",
        callback: { arguments: ["any"], runs: "later" },
      },
    },
    result: "null",
    summary: "Decides, for each caller, which tools can be listed and called.",
    where: "top",
    attach: attachMcp,
    run: (ctx: Context, guard: Fn) => addHook(ctx.program.mcp.guards, guard),
  },
  {
    name: "on_tool_call",
    parameters: {
      hook: { type: "fn", about: "Gets the record of a call", callback: { arguments: ["any"], runs: "later" } },
    },
    result: "null",
    summary: "Runs a function after each finished tool call, for an audit trail.",
    where: "top",
    attach: attachMcp,
    run: (ctx: Context, auditor: Fn) => addHook(ctx.program.mcp.auditors, auditor),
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
          max_age: {
            type: "num | str",
            duration: true,
            about: 'How long a connection lasts: seconds, or a duration such as `"90d"`',
            default: "as for a token",
          },
          outlive_session: outliveSession,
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
    summary: "Lets hosted AI clients connect with the MCP endpoint's URL alone, through sign-in and a consent page.",
    where: "top",
    attach: attachMcp,
    load: async () => (await import("../mcp/oauth/server.ts")).enableOAuth,
  },
]);
