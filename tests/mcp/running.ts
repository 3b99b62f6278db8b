// A program served in this process, with a clock that the test moves.

import { rmSync } from "node:fs";
import { parseSetCookie } from "cookie";
import { onTestFinished } from "vitest";
import { systemSql } from "../../runtime/db/system-sql.ts";
import { createNodeHost } from "../../runtime/hosts/node/host.ts";
import { StdioTransport } from "../../runtime/mcp/stdio.ts";
import { appFor, CompileError, load } from "../../runtime/program.ts";
import { ENV, programFolder } from "../support/quillo.ts";
import { modernClient } from "./wire.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const DAY = 1440 * MINUTE;

export const ACCOUNTS = `
route POST /login { json: { user: any, options: map? } } = set_session({ user }, options)
route POST /logout = end_session()
route POST /token = mcp_token(request.json)
route POST /tokens = mcp_tokens(request.json)
route POST /revoke/:id = revoke_mcp_token(id, request.json)
/// Who is calling.
fn mcp whoami() = { user: session().user, tenant: tenant() }
`;

interface Options {
  settings?: object;
  env?: Record<string, string>;
  host?: object;
  check?: boolean;
  /** Another copy of the same program: the same folder and clock. */
  beside?: { folder: string; clock: { now: number } };
}

export async function start(source: string, { settings, env, host, check, beside }: Options = {}) {
  const folder = beside?.folder ?? programFolder({ "main.qwe": source });
  const clock = beside?.clock ?? { now: Date.parse("2027-03-01T10:00:30Z") };
  const variables: Record<string, string> = { QUILLO_SECRET: ENV.QUILLO_SECRET, ...env };
  const printed: string[] = [];
  const logged: string[] = [];
  const testHost = {
    ...createNodeHost({ folder }),
    now: () => clock.now,
    env: (name: string) => variables[name],
    print: (line: string) => void printed.push(line),
    log: (text: string) => void logged.push(text),
    ...host,
  };
  const program = await load(testHost, { main: "main.qwe", check, settings: { log: "off", ...settings } }).catch(
    (thrown) => {
      const problems = thrown instanceof CompileError ? thrown.compiled.diagnostics : [thrown];
      throw new Error(problems.map(({ message }) => message).join("\n"));
    },
  );
  const app = await appFor(program);
  await program.start();
  onTestFinished(async () => {
    await program.stop();
    if (!beside) rmSync(folder, { recursive: true, force: true });
  });

  async function http(method: string, target: string, sent: Record<string, string> = {}, body = "", more = {}) {
    const answer = await app.handle({
      method,
      target,
      headers: { host: "localhost", ...sent },
      ip: "127.0.0.1",
      body,
      ...more,
    });
    const headers: Record<string, string> = {};
    for (let at = 0; at < answer.headers.length; at += 2) headers[answer.headers[at]] = answer.headers[at + 1];
    return { status: answer.status, headers, body: (answer.body ?? "") as any };
  }

  const endpoint = (sent: Record<string, string>, body: string) => http("POST", "/_quillo/mcp", sent, body);
  const withHeaders = (own: Record<string, string>) =>
    modernClient((sent, body) => endpoint({ ...sent, ...own }, body));
  const bearer = (token: string, own = {}) => withHeaders({ authorization: `Bearer ${token}`, ...own });

  function browser(own: Record<string, string> = {}) {
    const headers = { ...own };
    const request = async (method: string, path: string, sent = {}, body = "") => {
      const answer = await http(method, path, { ...headers, ...sent }, body);
      const cookie =
        answer.headers["set-cookie"] && parseSetCookie(answer.headers["set-cookie"], { decode: (text) => text });
      if (cookie) headers.cookie = `${cookie.name}=${cookie.value}`;
      return answer;
    };
    const post = (path: string, json: unknown = null) =>
      request("POST", path, { "content-type": "application/json" }, JSON.stringify(json));
    const tokens = async (options?: object) => JSON.parse((await post("/tokens", options)).body);
    const token = async (options?: object): Promise<string> => {
      const { status, body } = await post("/token", options);
      if (status !== 200) throw new Error(logged.at(-1));
      return body;
    };
    return { headers, request, post, token, tokens, ai: withHeaders(headers) };
  }

  async function signIn(user: unknown, own: Record<string, string> = {}, options?: object) {
    const visitor = browser(own);
    await visitor.post("/login", { user, options });
    return visitor;
  }

  function stdio() {
    const lines: string[] = [];
    const pipe = new StdioTransport(program, (line) => void lines.push(line));
    const write = (sent: unknown) => pipe.receive(typeof sent === "string" ? sent : JSON.stringify(sent));
    const client = modernClient(async (_headers, body) => {
      await write(body);
      return { status: 200, headers: {}, body: lines.pop() as string };
    });
    return { ...client, write, lines, last: () => JSON.parse(lines.at(-1) as string) };
  }

  const sql = async (text: string, ...values: any[]): Promise<any> => systemSql(program.newContext(), text, values);
  return {
    program,
    folder,
    clock,
    printed,
    log: () => logged.join("\n"),
    http,
    endpoint,
    bearer,
    withHeaders,
    browser,
    signIn,
    stdio,
    sql,
  };
}
