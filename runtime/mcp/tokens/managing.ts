import type { Context } from "../../context/context.ts";
import { onceAcrossRuns } from "../../context/once-across-runs.ts";
import { type Steps, settle, wait } from "../../context/waiting.ts";
import { fail } from "../../values/failure.ts";
import { itemsOf } from "../../values/list.ts";
import { nestedText } from "../../values/print.ts";
import type { Eventually, List, Value } from "../../values/value.ts";
import { userOf } from "../../web/sessions/session-store.ts";
import { currentSession } from "../../web/sessions/sessions.ts";
import type { Catalog } from "../primitives/catalog.ts";
import { newTokenText, type Token } from "./token.ts";
import { expiryOf } from "./tokens.ts";

// The code of `mcp_token`, `mcp_tokens` and `revoke_mcp_token`.

interface TokenOptions {
  readonly max_age?: number;
  readonly user?: Value;
  readonly outlive_session?: boolean;
  readonly label?: string;
  readonly read_only?: boolean;
  readonly tools?: List;
}

export const makeToken = (ctx: Context, options: TokenOptions = {}): Eventually<string> => settle(make(ctx, options));

export const listTokens = (ctx: Context, options: TokenOptions = {}): Eventually<Value> => settle(list(ctx, options));

export const revokeToken = (ctx: Context, id: string, options: TokenOptions = {}): Eventually<boolean> =>
  settle(revoke(ctx, id, options));

function* make(ctx: Context, options: TokenOptions): Steps<string> {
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
  const { catalog, tokens } = program.mcp;
  if (catalog.all.length === 0) {
    fail("`mcp_token`: this program has no tools (`fn mcp name(...)`), so there is no door to make a token for");
  }
  const { max_age: maxAge, outlive_session: outlivesSession = false, label = null } = options;
  const scope = { readOnly: options.read_only ?? false, tools: toolNames(options.tools, catalog) };

  const session = yield* wait(currentSession(ctx));
  const user = options.user ?? userOf(session);
  if (user === null) {
    fail(
      "`mcp_token`: no one is signed in (`session().user` is null): sign in first, or say who it is for with `{ user: ... }`",
    );
  }
  if (!session) fail("`mcp_token`: there is no session to tie the token to: `set_session` first");

  const text = newTokenText(program);
  const expires = expiryOf(program.host.now(), session, { maxAge, outlivesSession });
  const { id } = yield* tokens.add(ctx, text, session, { user, expires, label, scope, grant: null, outlivesSession });
  // With a database for each tenant, tokens are in the system's, which the transaction does not roll back.
  ctx.transaction?.journal?.add(() => tokens.store.remove(ctx, "id", id));
  return text;
}

function toolNames(names: List | undefined, catalog: Catalog): string[] | null {
  if (names === undefined) return null;
  const known = catalog.grantable.map(({ name }) => name);
  return itemsOf(names).map((name) =>
    typeof name === "string" && known.includes(name)
      ? name
      : fail(`option \`tools\` names ${nestedText(name)}, and the tools are ${known.join(", ")}`),
  );
}

function* listed(ctx: Context, options: TokenOptions): Steps<Token[]> {
  if (!ctx.request) return [];
  const user = options.user ?? userOf(yield* wait(currentSession(ctx)));
  if (user === null) return [];
  // A grant whose code has not been exchanged is no token yet.
  return (yield* ctx.program.mcp.tokens.ofUser(ctx, user)).filter(({ grant }) => grant?.generation !== 0);
}

function* list(ctx: Context, options: TokenOptions): Steps<Value> {
  return (yield* listed(ctx, options)).map(({ id, user, made, expires, label, lastUsed, grant }) => ({
    id,
    user,
    made,
    expires,
    label,
    last_used: lastUsed,
    ...(grant && { client: grant.clientName }),
  }));
}

function* revoke(ctx: Context, id: string, options: TokenOptions): Steps<boolean> {
  const isListed = (yield* listed(ctx, options)).some((token) => token.id === id);
  const isRemoved = isListed && (yield* wait(ctx.program.mcp.tokens.store.remove(ctx, "id", id)));
  return yield* wait(onceAcrossRuns(ctx, ["revoked", id], () => isRemoved));
}
