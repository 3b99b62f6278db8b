// A program with `mcp_oauth`, and each step of the flow as a function.

import { createHash } from "node:crypto";
import { ACCOUNTS, start } from "./running.ts";

export const ISSUER = "https://app.example";
export const CALLBACK = "https://chat.example/back?app=1";
export const VERIFIER = "v".repeat(43);
export const FORM = { "content-type": "application/x-www-form-urlencoded" };

export const encode = (fields: object) =>
  `${new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined))}`;
export const sentBack = ({ headers }: any) => Object.fromEntries(new URL(headers.location).searchParams);

export async function server({ url = `"${ISSUER}"`, top = "", more = "", ...options }: any = {}) {
  const source = `${top}${ACCOUNTS}
mcp_oauth({ sign_in: "/login?via=ai", url: ${url}, ${more} })
mcp_guard(tool => tool.name != "hidden")
fn mcp hidden() = 1`;
  const running = await start(source, options);
  const json = async (method: string, path: string, headers = {}, body = "") => {
    const answer = await running.http(method, path, headers, body);
    return { status: answer.status, ...(answer.body.startsWith("{") && JSON.parse(answer.body)) };
  };
  const register = (metadata = {}) =>
    json(
      "POST",
      "/_quillo/oauth/register",
      { "content-type": "application/json" },
      JSON.stringify({ client_name: "Chat", redirect_uris: [CALLBACK], ...metadata }),
    );
  const { client_id } = await register();
  const ada = await running.signIn("ada");
  const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
  const usual = {
    client_id,
    redirect_uri: CALLBACK,
    response_type: "code",
    code_challenge,
    code_challenge_method: "S256",
    state: "a b&c",
  };
  const authorize = (query = {}, browser = ada) =>
    browser.request("GET", `/_quillo/oauth/authorize?${encode({ ...usual, ...query })}`);
  const decide = (page: any, decision = "allow", browser = ada, headers = {}, fields = {}) =>
    browser.request(
      "POST",
      "/_quillo/oauth/authorize",
      { ...FORM, ...headers },
      encode({ request: /name="request" value="(.*?)"/.exec(page.body)?.[1], decision, ...fields }),
    );
  const code = async (query = {}) => sentBack(await decide(await authorize(query))).code;
  const token = (form: object) => json("POST", "/_quillo/oauth/token", FORM, encode({ client_id, ...form }));
  const exchange = (code: string, form = {}) =>
    token({ grant_type: "authorization_code", code, code_verifier: VERIFIER, redirect_uri: CALLBACK, ...form });
  const refresh = ({ refresh_token }: any, form = {}) => token({ grant_type: "refresh_token", refresh_token, ...form });
  const status = async ({ access_token }: any) => (await running.bearer(access_token).call("whoami")).status;
  const connect = async () => exchange(await code());
  return { ...running, source, ada, json, register, authorize, decide, code, exchange, refresh, status, connect };
}
