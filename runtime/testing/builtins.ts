import { type Builtin, group } from "../builtins/declare.ts";
import { BUILTINS } from "../builtins/index.ts";

/** What tests and scenarios have besides the program's own builtins. */
export const TESTING_BUILTINS: readonly Builtin[] = group("Testing", [
  {
    name: "visitor",
    signature: "(map | null=) -> map",
    summary: "Makes a browser with its own cookies, whose requests go through the program's routes.",
    where: "test",
    needsSite: true,
    lendsFunctions: true,
    load: async () => (await import("./visitor.ts")).visitor,
  },
  {
    name: "ai_client",
    signature: "(map | null=) -> map",
    summary: "Makes an MCP client that lists and calls the program's tools, and answers their questions.",
    where: "test",
    needsSite: true,
    lendsFunctions: true,
    load: async () => (await import("./ai-client.ts")).aiClient,
  },
  {
    name: "find_token",
    signature: "(map) -> str",
    summary: "Gives the first MCP token in the body of a visitor's answer.",
    where: "test",
    load: async () => (await import("./controls.ts")).findToken,
  },
  {
    name: "advance",
    signature: "(num | str) -> null",
    summary: "Moves the clock forward, and runs the jobs that fall due on the way.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).advance,
  },
  {
    name: "stub_http",
    signature: "(str, fn) -> null",
    summary: "Answers the program's `http.*` calls to the URLs that open with a prefix.",
    where: "test",
    keepsCallback: true,
    load: async () => (await import("./controls.ts")).stubHttp,
  },
  {
    name: "restart",
    signature: "() -> null",
    summary: "Stops the program and runs it again, keeping its files and databases.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).restart,
  },
  {
    name: "database",
    signature: '("down" | "up") -> null',
    summary: "Begins or ends an outage of all the program's databases.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).database,
  },
  {
    name: "system_sql",
    signature: "(str, any...) -> list | error(str)",
    summary: "Runs SQL that may read and change Quillo's own tables.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).runSystemSql,
  },
  {
    name: "quietly",
    signature: "(fn) -> any",
    summary: "Runs a function, leaving its requests and tool calls out of the transcript.",
    where: "test",
    waits: "always",
    load: async () => (await import("./controls.ts")).quietly,
  },
  {
    name: "expect",
    signature: "(any, any) -> null",
    summary: "Fails, showing the difference, unless what was got equals what was wanted.",
    where: "test",
    load: async () => (await import("./expect.ts")).expect,
  },
]);

export const BUILTINS_WITH_TESTING: ReadonlyMap<string, Builtin> = new Map([
  ...BUILTINS,
  ...TESTING_BUILTINS.map((builtin) => [builtin.name, builtin] as const),
]);
