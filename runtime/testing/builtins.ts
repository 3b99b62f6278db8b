import { type Builtin, group } from "../builtins/declare.ts";
import { BUILTINS } from "../builtins/index.ts";

/** What tests and scenarios have besides the program's own builtins. */
const TESTING_BUILTINS: readonly Builtin[] = group("Testing", [
  {
    name: "visitor",
    parameters: {
      options: {
        type: "map?",
        about: "Where the visitor browses",
        optional: true,
        options: { host: { type: "str", about: "The host name of its requests, such as a tenant's subdomain" } },
      },
    },
    result: "map",
    summary: "Makes a browser with its own cookies, whose requests go through the program's routes.",
    where: "test",
    needsSite: true,
    lendsFunctions: true,
    load: async () => (await import("./visitor.ts")).visitor,
  },
  {
    name: "ai_client",
    parameters: {
      options: {
        type: "map?",
        about:
          "How the client connects. With neither `token` nor `visitor` it uses stdio, as under `quillo mcp`, and no one is signed in",
        optional: true,
        options: {
          token: { type: "str?", about: "Uses HTTP, and sends this token. `null` fails" },
          visitor: { type: "map", about: "Uses HTTP, with the cookies and host of this `visitor()`" },
          progress: {
            type: "bool",
            about: "Asks for a call's `progress`, and shows it in the transcript",
            default: "`false`",
          },
          can_ask: { type: "bool", about: "Whether it can show the person a question", default: "`true`" },
        },
      },
    },
    result: "map",
    summary: "Makes an MCP client that lists and calls the program's tools, and answers their questions.",
    where: "test",
    needsSite: true,
    lendsFunctions: true,
    load: async () => (await import("./ai-client.ts")).aiClient,
  },
  {
    name: "find_token",
    parameters: { answer: { type: "map", about: "What a visitor's request gave" } },
    result: "str",
    summary: "Gives the first MCP token in the body of a visitor's answer.",
    where: "test",
    load: async () => (await import("./controls.ts")).findToken,
  },
  {
    name: "advance",
    parameters: { time: { type: "num | str", about: 'Seconds, or a duration such as `"90m"`' } },
    result: "null",
    summary: "Moves the clock forward, and runs the jobs that fall due on the way.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).advance,
  },
  {
    name: "stub_http",
    parameters: {
      prefix: { type: "str", about: "How the URLs begin" },
      handler: {
        type: "fn",
        about: "Gets `{ method, url, headers, body, json, bytes }`, and answers as a route would",
        callback: { arguments: ["any"], runs: "later" },
      },
    },
    result: "null",
    summary: "Answers the program's `http.*` calls to the URLs that open with a prefix.",
    where: "test",
    load: async () => (await import("./controls.ts")).stubHttp,
  },
  {
    name: "stub_openid",
    parameters: { claims: { type: "map", about: "What the provider says of the person. It needs a `sub`" } },
    result: "null",
    summary: "Stands in for every OpenID provider, so that a visit to a sign-in address succeeds at once.",
    where: "test",
    load: async () => (await import("./controls.ts")).stubOpenId,
  },
  {
    name: "sent_mail",
    parameters: {},
    result: "list",
    summary: "Gives every message that the program has sent, the oldest first.",
    where: "test",
    load: async () => (await import("./controls.ts")).sentMail,
  },
  {
    name: "mail_server",
    parameters: { state: { type: '"down" | "up"', about: "Whether mail can be sent from here on" } },
    result: "null",
    summary: "Begins or ends an outage of the mail server.",
    where: "test",
    load: async () => (await import("./controls.ts")).mailServer,
  },
  {
    name: "restart",
    parameters: {},
    result: "null",
    summary: "Stops the program and runs it again, keeping its files and databases.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).restart,
  },
  {
    name: "database",
    parameters: { state: { type: '"down" | "up"', about: "Whether the databases work from here on" } },
    result: "null",
    summary: "Begins or ends an outage of all the program's databases.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).database,
  },
  {
    name: "system_sql",
    parameters: {
      sql: { type: "str", about: "One statement, with `?` placeholders" },
      values: { type: "any", about: "One value for each `?`", rest: true },
    },
    result: "list | error(str)",
    summary: "Runs SQL that may read and change Quillo's own tables.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).runSystemSql,
  },
  {
    name: "quietly",
    parameters: { work: { type: "fn", about: "The function to run", callback: { arguments: [], runs: "once" } } },
    result: "any",
    summary: "Runs a function, leaving its requests and tool calls out of the transcript.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).quietly,
  },
  {
    name: "expect",
    parameters: {
      got: { type: "any", about: "What the program gave" },
      wanted: { type: "any", about: "What it should be" },
    },
    result: "null",
    summary: "Fails, showing the difference, unless what was got equals what was wanted.",
    where: "test",
    load: async () => (await import("./expect.ts")).expect,
  },
]);

export const BUILTINS_WITH_TESTING: ReadonlyMap<string, Builtin> = new Map([
  ...BUILTINS,
  ...TESTING_BUILTINS.map((builtin) => [builtin.name, builtin] as const),
]);
