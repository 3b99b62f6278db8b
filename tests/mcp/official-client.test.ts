import { tmpdir } from "node:os";
import { join } from "node:path";
import { StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, test } from "vitest";
import { ENV, programFolder, QUILLO, send } from "../support/quillo.ts";
import { ERAS, officialClient, SHOP, served, signedIn, withToken } from "./shop.ts";
import { accept, DECLINE, expectValidResponse, MODERN, pick, YES } from "./wire.ts";

/** Holds each answer to a modern request against the protocol's schema. */
function watchWire(transport: any) {
  const methods = new Map<unknown, string>();
  const responses: [string, unknown][] = [];
  const { send, onmessage } = transport;
  transport.send = (message: any, options: unknown) => {
    methods.set(message.id, message.method);
    return send.call(transport, message, options);
  };
  transport.onmessage = (message: any, extra: unknown) => {
    responses.push([methods.get(message.id) as string, message]);
    onmessage(message, extra);
  };
  return responses;
}

describe.each(ERAS)("the official client, in %s", (era) => {
  test.each(["stdio", "HTTP"])("lists, calls and answers over %s", async (over) => {
    const folder = programFolder({ "main.qwe": SHOP });
    const server = over === "HTTP" ? await served(folder) : null;
    const token = server && (await send(server.port, { send: "POST /token" }, await signedIn(server.port))).body;
    const args = [QUILLO, "mcp", join(folder, "main.qwe")];
    const newTransport = () =>
      server
        ? withToken(server.endpoint, token as string)
        : new StdioClientTransport({
            command: process.execPath,
            args,
            env: ENV as any,
            cwd: tmpdir(),
            stderr: "ignore",
          });

    const { client, asked } = officialClient(era, [DECLINE, pick("none"), accept({}), pick("paper"), YES]);
    const transport = newTransport();
    await client.connect(transport);
    const responses = watchWire(transport);
    expect(client.getInstructions()).toMatch(/buy, colour\.\n\nA shop\.$/);
    const { tools } = await client.listTools();
    expect(tools.map(({ name, annotations }) => [name, annotations?.readOnlyHint])).toEqual([
      ["orders", true],
      ["buy", false],
      ["colour", true],
    ]);

    const buy = (item: unknown) => client.callTool({ name: "buy", arguments: { item } });
    const failure = (text: unknown) => ({ isError: true, content: [{ text }] });
    const order = { ...(server && { buyer: "ada" }), item: "tea", wrap: "paper" };
    expect(await buy(7)).toMatchObject(failure(expect.stringContaining("`item` must be str")));
    expect(await buy("tea")).toMatchObject(failure("the user declined to answer: Wrap it?"));
    expect(await buy("tea")).toMatchObject(failure("not bought"));
    expect((await buy("tea")).structuredContent).toEqual(order);
    expect(asked).toEqual(["Wrap it?", "Wrap it?", "Buy tea?", "Wrap it?", "Buy tea?"]);
    await expect(client.callTool({ name: "steal" })).rejects.toMatchObject({ code: -32602 });

    const mute = officialClient(era).client;
    await mute.connect(newTransport());
    expect((await mute.callTool({ name: "colour" })).content).toMatchObject([
      { text: "red" },
      { text: expect.stringContaining("not asked") },
    ]);
    expect(await mute.callTool({ name: "buy", arguments: { item: "tea" } })).toMatchObject(
      failure(expect.stringContaining("cannot ask")),
    );
    expect((await client.callTool({ name: "orders" })).structuredContent).toEqual({ result: [order] });

    expect(responses.length).toBeGreaterThan(7);
    if (era === MODERN) for (const [method, response] of responses) expectValidResponse(method, response);
    if (!server) return;
    await send(server.port, { send: "POST /revoke" }, await signedIn(server.port));
    await expect(client.callTool({ name: "orders" })).rejects.toThrow(/401|revoked/);
    expect(server.log()).not.toContain(token);
  });

  test("completes OAuth from the 401 to a call, a refresh and a revocation", async () => {
    const { endpoint, port, log } = await served(programFolder({ "main.qwe": SHOP }));
    const kept: any = {};
    const authProvider = {
      redirectUrl: "http://127.0.0.1:53682/callback",
      clientMetadata: { client_name: "Official", redirect_uris: ["http://127.0.0.1/callback"] },
      state: () => "state-1",
      clientInformation: () => kept.client,
      saveClientInformation: (client: unknown) => void Object.assign(kept, { client }),
      tokens: () => kept.tokens,
      saveTokens: (tokens: unknown) => void Object.assign(kept, { tokens }),
      codeVerifier: () => kept.verifier,
      saveCodeVerifier: (verifier: string) => void Object.assign(kept, { verifier }),
      discoveryState: () => kept.discovery,
      saveDiscoveryState: (discovery: unknown) => void Object.assign(kept, { discovery }),
      redirectToAuthorization: (url: URL) => void Object.assign(kept, { url }),
      invalidateCredentials: (scope: string) => void delete kept[scope],
    };
    const newTransport = () => new StreamableHTTPClientTransport(endpoint, { authProvider });
    const first = newTransport();
    await expect(officialClient(era).client.connect(first)).rejects.toThrow(UnauthorizedError);

    const toSignIn = await send(port, { send: `GET ${kept.url.pathname}${kept.url.search}` });
    const jar = await signedIn(port);
    const page = await send(
      port,
      { send: `GET ${new URL(toSignIn.headers.location, endpoint).searchParams.get("next")}` },
      jar,
    );
    const form = { request: /name="request" value="(.*?)"/.exec(page.body)?.[1] as string, decision: "allow" };
    const back = await send(port, { send: "POST /_quillo/oauth/authorize", form }, jar);
    await first.finishAuth(new URL(back.headers.location).searchParams);

    const { client } = officialClient(era, [pick("none"), YES]);
    await client.connect(newTransport());
    expect((await client.callTool({ name: "buy", arguments: { item: "tea" } })).structuredContent).toMatchObject({
      buyer: "ada",
    });

    const old = kept.tokens;
    kept.tokens = { ...old, access_token: "one that has expired" };
    expect((await client.callTool({ name: "orders" })).isError).toBeFalsy();
    expect(kept.tokens.refresh_token).not.toBe(old.refresh_token);

    await send(port, { send: "POST /revoke" }, jar);
    await expect(client.callTool({ name: "orders" })).rejects.toThrow(UnauthorizedError);
    expect(log()).not.toMatch(/qmc[pr]_/);
  });
});
