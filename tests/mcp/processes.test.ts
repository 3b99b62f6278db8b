import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Postgres, startPostgres } from "../support/postgres.ts";
import { programFolder, send } from "../support/quillo.ts";
import { officialClient, SHOP, served, signedIn, withToken } from "./shop.ts";
import { answering, modernClient, pick, YES } from "./wire.ts";

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

async function twoServers(engine: string) {
  const folder = programFolder({ "main.qwe": SHOP });
  const env = { SHOP_DB: engine === "SQLite" ? "shop.db" : await postgres.newDatabase() };
  const servers = [await served(folder, env), await served(folder, env)];
  const jar = await signedIn(servers[0].port);
  const token = (await send(servers[0].port, { send: "POST /token" }, jar)).body;
  const clients = servers.map(({ port }) =>
    modernClient((headers, text) =>
      send(port, { send: "POST /_quillo/mcp", text, headers: { ...headers, authorization: `Bearer ${token}` } }),
    ),
  );
  return { servers, clients, token, jar };
}

describe.each(["SQLite", "PostgreSQL"])("two processes on %s", (engine) => {
  test("let one of many racing uses of a state through, and both see a revocation", async () => {
    const { servers, clients, jar } = await twoServers(engine);
    const [one, other] = clients;
    const args = { item: "tea" };
    for (let round = 0; round < 10; round++) {
      const yes = answering(await other.call("buy", args, answering(await one.call("buy", args), pick("none"))), YES);
      const raced = await Promise.all([...clients, ...clients, ...clients].map((ai) => ai.call("buy", args, yes)));
      expect(raced.map(({ error }) => error?.code ?? "ran").sort()).toEqual([...Array(5).fill(-32602), "ran"]);
    }
    expect((await other.call("orders")).result.structuredContent.result).toHaveLength(10);
    await send(servers[0].port, { send: "POST /revoke" }, jar);
    for (const ai of clients) expect((await ai.call("orders")).status).toBe(401);
  });

  test("serve one handshake session in turn, and end its open question at shutdown", async () => {
    const { servers, token } = await twoServers(engine);
    // Calls go to the first process, and all else, answers included, to the second.
    const balanced = (_url: unknown, init: any) =>
      fetch(servers[`${init.body}`.includes("tools/call") ? 0 : 1].endpoint, init);
    const stopWhileAsked = () => new Promise(() => servers[0].stop("SIGTERM"));
    const { client } = officialClient("handshake", [pick("paper"), YES, stopWhileAsked]);
    await client.connect(withToken(servers[0].endpoint, token, balanced));
    const buy = () => client.callTool({ name: "buy", arguments: { item: "tea" } });
    expect((await buy()).structuredContent).toEqual({ buyer: "ada", item: "tea", wrap: "paper" });
    expect(await buy()).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("no answer came") }],
    });
    expect(await servers[0].exited).toBe(0);
  });
});
