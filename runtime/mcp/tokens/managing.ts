import type { Context } from "../../context/context.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { Options } from "../../values/options.ts";
import { nestedText } from "../../values/print.ts";
import type { Eventually, Value, ValueMap } from "../../values/value.ts";
import { currentSession } from "../../web/sessions/sessions.ts";
import { member } from "../json-rpc.ts";
import { Tools } from "../tools.ts";
import { newTokenText, type Token } from "./token.ts";
import { expiryOf, Tokens } from "./tokens.ts";

// The code of `mcp_token`, `mcp_tokens` and `revoke_mcp_token`.

type Given = ValueMap | null | undefined;

export const makeToken = (ctx: Context, options: Given): Eventually<string> => settle(make(ctx, options));

export const listTokens = (ctx: Context, options: Given): Eventually<Value> => settle(list(ctx, options));

export const revokeToken = (ctx: Context, id: string, options: Given): Eventually<boolean> =>
  settle(revoke(ctx, id, options));

function* make(ctx: Context, given: Given): Steps<string> {
  const { program } = ctx;
  if (ctx.toolCall) {
    fail(
      "`mcp_token` is not for a tool: a token is made where the user is signed in, on a page of the program's, and pasted into the AI client",
    );
  }
  if (!ctx.request) {
    fail(
      "`mcp_token` is made while a request is answered, where someone is signed in: the token stands for that session",
    );
  }
  const tools = program.state(Tools);
  if (tools.all.length === 0) {
    fail("`mcp_token`: this program has no tools (`fn mcp name(...)`), so there is no door to make a token for");
  }
  const options = new Options(given, ["max_age", "user", "label", "read_only", "tools"]);
  const maxAge = options.duration("max_age");
  const label = options.text("label") ?? null;
  const scope = { readOnly: options.bool("read_only") ?? false, tools: toolNames(options, tools) };

  const session = yield* wait(currentSession(ctx));
  const user = options.raw("user") ?? member(session?.data ?? null, "user");
  if (user === null) {
    fail(
      "`mcp_token`: no one is signed in (`session().user` is null): sign in first, or say who it is for with `{ user: ... }`",
    );
  }
  if (!session) fail("`mcp_token`: there is no session to tie the token to: `set_session` first");

  const text = newTokenText(program);
  const expires = expiryOf(program.host.now(), session, maxAge);
  yield* program.state(Tokens).add(ctx, text, session, { user, expires, label, scope, grant: null });
  return text;
}

function toolNames(options: Options<"tools">, tools: Tools): string[] | null {
  const names = options.read("tools", "a list of tools' names", isList);
  if (names === undefined) return null;
  return itemsOf(names).map((name) =>
    typeof name === "string" && tools.byName.has(name)
      ? name
      : fail(`option \`tools\` names ${nestedText(name)}, and the tools are ${[...tools.byName.keys()].join(", ")}`),
  );
}

function* listed(ctx: Context, given: Given): Steps<Token[]> {
  const options = new Options(given, ["user"]);
  if (!ctx.request) return [];
  const user = options.raw("user") ?? member((yield* wait(currentSession(ctx)))?.data ?? null, "user");
  if (user === null) return [];
  // A grant whose code has not been exchanged is no token yet.
  return (yield* ctx.program.state(Tokens).ofUser(ctx, user)).filter(({ grant }) => grant?.generation !== 0);
}

function* list(ctx: Context, given: Given): Steps<Value> {
  return (yield* listed(ctx, given)).map(({ id, user, made, expires, label, lastUsed, grant }) => ({
    id,
    user,
    made,
    expires,
    label,
    last_used: lastUsed,
    ...(grant && { client: grant.clientName }),
  }));
}

function* revoke(ctx: Context, id: string, given: Given): Steps<boolean> {
  if (!(yield* listed(ctx, given)).some((token) => token.id === id)) return false;
  return yield* wait(ctx.program.state(Tokens).store.remove(ctx, "id", id));
}
