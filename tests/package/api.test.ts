import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import express from "express";
import { check, compile, createHandler, ProgramError } from "quillo";
import { runExample, runTests } from "quillo/testing";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { programFolder } from "../support/quillo.ts";

const SHOP = `state sold = 0
server fn total() = sold
component Total() {
    state n = live(total)
    <p>{n}</p>
}
fn depth(n) = n == 0 ? 0 : 1 + depth(n - 1)
route GET / = <html><body><a href="/cart">{env("SHOP_NAME")}</a><Total/></body></html>
route POST /echo { json: { n: int } } = { n }
/// Counts.
fn mcp count() = sold
mcp_oauth({ sign_in: "/" })
route GET /deep = depth(1000000)
route GET /slow { sleep(200)
    "done" }`;

async function mount(serverFor: (shop: Awaited<ReturnType<typeof createHandler>>) => Server) {
  const folder = programFolder({ "main.qwe": SHOP });
  const shop = await createHandler(folder, {
    base: "/shop/",
    log: "off",
    env: { SHOP_NAME: "Pears" },
    maxBodyBytes: 99,
  });
  const server = serverFor(shop).listen(0, "127.0.0.1");
  server.on("upgrade", (request, socket, head) => shop.upgrade(request, socket, head) || socket.destroy());
  await once(server, "listening");
  onTestFinished(() => shop.close().then(() => void server.close()));
  const host = `127.0.0.1:${(server.address() as { port: number }).port}`;
  const send = async (path: string, body?: string) => {
    const sent = body ? { method: "POST", body, headers: { "content-type": "application/json" } } : {};
    const response = await fetch(`http://${host}${path}`, sent);
    return `${response.status} ${await response.text()}`;
  };
  return { shop, server, host, send };
}

test("a plain server serves the program under its base, and nothing outside it", async () => {
  const { send, host } = await mount(createServer);
  const page = await send("/shop?x=1");
  expect(page).toContain('<a href="/shop/cart">Pears</a>');
  expect(await send(/\/shop\/_quillo\/b\/\w+\.js/.exec(page)[0])).toMatch(/^200/);
  expect(await send("/shop/echo", '{"n": 3}')).toBe('200 {"n":3}');
  expect(await send("/shop/echo", " ".repeat(100))).toMatch(/^413/);
  expect(await send("/shop/deep")).toMatch(/^500/);
  expect([await send("/shopping"), await send("/")]).toEqual(["404 not found", "404 not found"]);
  expect(await send("/.well-known/oauth-authorization-server/shop")).toContain(`200 {"issuer":"http://${host}/shop"`);
  expect(await send("/.well-known/oauth-protected-resource/shop/_quillo/mcp")).toMatch(/^200/);
  const socket = new WebSocket(`ws://${host}/shop/_quillo/live`, { origin: `http://${host}` });
  await once(socket, "open");
  socket.close();
});

test.each(["/", "/shop"])("Express mounts it at %s, and keeps its own routes", async (at) => {
  const { send } = await mount((shop) =>
    createServer(
      express()
        .use(at, shop)
        .use((_, response) => response.send("own")),
    ),
  );
  expect([await send("/shop/echo", '{"n": 3}'), await send("/other")]).toEqual(['200 {"n":3}', "200 own"]);
});

test("a body that a parser has taken is refused at once", async () => {
  const { send } = await mount((shop) => createServer(express().use(express.json(), shop)));
  expect(await send("/shop/echo", '{"n": 3}')).toBe("500 internal error");
});

test("closing finishes the requests under way, and refuses later ones", async () => {
  const { send, shop, server } = await mount(createServer);
  const slow = send("/shop/slow");
  await once(server, "request");
  await shop.close();
  expect([await slow, await send("/shop/")]).toEqual(["200 done", "503 the program has stopped"]);
});

test("a program that cannot start rejects, and the process goes on", async () => {
  const start = (source: string, options = {}) =>
    createHandler(programFolder({ "main.qwe": source }), options).catch((error) => error);
  const unchecked = await start("print(nothing)");
  expect(unchecked).toBeInstanceOf(ProgramError);
  expect(unchecked).toMatchObject({
    message: expect.stringContaining("main.qwe:1: error"),
    diagnostics: [{ line: 1 }],
  });
  expect((await start("exit(3)")).message).toBe("the program exited with status 3");
  expect((await start('unwrap(err("no stock"))')).message).toContain("no stock");
  expect((await start("", { base: "shop" })).message).toContain("such as /shop");
  expect((await start("", { maxBodyBytes: "1MB" })).message).toContain("must be a number");
  expect((await start("", { trustproxy: ["10.0.0.1"] })).message).toContain("there is no option `trustproxy`");
  expect((await start("", { log: "none" })).message).toContain("`log` must be");
  await expect(createHandler("no/such/folder")).rejects.toThrow("there is no file no/such/folder");
});

test("check and compile take a path or texts", () => {
  const files = { "main.qwe": 'print("🙂", nothing)' };
  expect(check({ files })).toMatchObject([{ file: "main.qwe", line: 1, column: 12, length: 7, level: "error" }]);
  expect(compile(programFolder(files))).toEqual({ diagnostics: check({ files }), javascript: null });
  expect(compile({ files: { "main.qwe": 'print("marker")' } }).javascript).toContain('"marker"');
  expect(() => check({ files: {} })).toThrow(ProgramError);
});

test("tests and examples run from JavaScript", async () => {
  const folder = programFolder({
    "main.qwe": "fn double(n) = n * 2",
    "a.test.qwe": 'test "right" { expect(double(2), 4) }\ntest "wrong" { expect(double(2), 5) }',
  });
  expect(await runTests(folder)).toEqual({ passed: 1, failed: 1, report: expect.stringContaining("FAIL  wrong") });
  await expect(runTests(folder, { filter: "absent" })).rejects.toThrow(ProgramError);
  await expect(runExample({ source: "", files: { "../a.txt": "" } })).rejects.toThrow("not a path inside");
  expect(await runExample({ source: 'route GET / = "hello"', scenario: 'visitor().get("/")' })).toEqual({
    output: "GET /\n  -> 200 hello",
    problem: null,
  });
});

test("no dependency is both bundled for Node and installed", () => {
  const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
  const { dependencies } = JSON.parse(read("package.json"));
  const scripts = readdirSync(new URL("../../dist", import.meta.url)).filter((name) => /\.c?js(\.map)?$/.test(name));
  // esbuild heads each module's code with its path, in a comment or as the name of a function. For minified code, the map has it.
  const folders = scripts.flatMap(
    (name) => read(`dist/${name}`).match(/(?<=^\/\/ |\{\n?"|\/)node_modules\/(?:@[^/]+\/)?[^/]+/gm) ?? [],
  );
  expect(folders).toContain("node_modules/commander");
  expect(Object.keys(dependencies).filter((name) => folders.includes(`node_modules/${name}`))).toEqual([]);
});

test("the bytecode that the build saved is taken by this Node", () => {
  const dist = (name: string) => new URL(`../../dist/${name}`, import.meta.url);
  const check = `const [source, bytecode] = process.argv.slice(1).map((url) => fs.readFileSync(new URL(url)));
    new vm.Script(source.toString("latin1"), { cachedData: bytecode }).cachedDataRejected`;
  const files = [dist("main.cjs"), dist(`main.${process.version}-${process.arch}.bytecode`)];
  expect(`${execFileSync(process.execPath, ["-p", check, ...files.map(String)])}`).toContain("false");
});
