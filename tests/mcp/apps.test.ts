import { describe, expect, test } from "vitest";
import { ACCOUNTS, start } from "./running.ts";
import { initialize, meta, YES } from "./wire.ts";

const APPS = {
  elicitation: {},
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};

const BOARD = `${ACCOUNTS}
let notes = ["milk"]
server fn load() = notes
server fn add(text: str) { if text == "" { return err({ field: "text" }) }
  notes = notes + [text]
  session().user }
server fn elsewhere() = 1
component Board(owner) {
  state rows = live(load)
  <div><h2>{owner.name} &amp; co</h2><ul>{for row in rows => <li>{row}</li>}</ul>
    <button onclick={() => if ask("Sure?") { add("tea") }}>Add</button></div>
}
component Other() = <button onclick={() => elsewhere()}>Other</button>
route GET /other = <Other/>
/// Shows the board.
fn mcp board() = <Board owner={{ name: "Ann", password_hash: "s3cret" }}/>
`;

type Client = ReturnType<Awaited<ReturnType<typeof start>>["bearer"]>;

/** The same client, with the extension. */
function showing({ send }: Pick<Client, "send">) {
  const ask = (method: string, params = {}) => send(method, { ...params, _meta: meta(APPS) });
  const tools = async (): Promise<any[]> => (await ask("tools/list")).result.tools;
  return {
    ask,
    tools,
    names: async () => (await tools()).map(({ name }) => name),
    call: (name: string, args = {}) => ask("tools/call", { name, arguments: args }),
    serverFn: (name: string, args = "[]") => ask("tools/call", { name: `app-${name}`, arguments: { arguments: args } }),
  };
}

async function signedIn(more = "", settings = {}) {
  const server = await start(BOARD + more, { settings });
  const ann = await server.signIn("ann");
  const withToken = async (options?: object) => showing(server.bearer(await ann.token(options)));
  return { ...server, ann, withToken, app: await withToken() };
}

describe("a client without the extension", () => {
  test("gets the text and the props that the component reads", async () => {
    const { result, body } = await (await signedIn()).ann.ai.call("board");
    expect(result.structuredContent).toEqual({ owner: { name: "Ann" } });
    expect(result.content.map(({ text }: any) => text)).toEqual(["Ann & co\nmilk\nAdd", '{"owner":{"name":"Ann"}}']);
    expect(body).not.toMatch(/s3cret|quillo\/view/);
  });

  test("is not shown the endpoint's address as the page's", async () => {
    const { ann } = await signedIn("component Here() = <p>{url().path}</p>\n/// T.\nfn mcp here() = <Here/>");
    expect((await ann.ai.call("here")).text).toBe("/");
  });

  test("neither sees nor calls the server fns", async () => {
    const { ai } = (await signedIn()).ann;
    expect(await ai.names()).toEqual(["whoami", "board"]);
    expect((await ai.call("app-add", { arguments: '["x"]' })).error.message).toBe('unknown tool "app-add"');
  });

  test.each([
    ["<C n={1}/>", { n: 1 }],
    ["<C n={1}><b>bold</b></C>", { n: 1 }],
    ["<div><C n={1}/></div>", { components: [{ name: "C", props: { n: 1 } }] }],
    ["map([1], n => <C n={n}/>)", { n: 1 }],
    ["for n in [1] => <C n={n}/>", { n: 1 }],
    ['["First", <C n={1}/>]', { components: [{ name: "C", props: { n: 1 } }] }],
    ["if true { made() } else { err(1) }", { n: 2 }],
    ["{ let shown = made()\nshown }", { n: 2 }],
    ['false ? <C n={1}/> : "nothing"', undefined],
  ])("%s", async (body, data) => {
    const source = `component C(n, children = null) = <p>{n}{children}</p>\nfn made() = <C n={2}/>\n/// T.\nfn mcp t() ${body[0] === "{" ? "" : "="} ${body}`;
    expect((await (await start(source)).stdio().call("t")).result.structuredContent).toEqual(data);
  });

  test.each([
    ["<html><head><title>T</title></head><body><C/></body></html>", "shown"],
    [
      "<div><div hidden><div>a</div>b</div><C/><dialog>c</dialog><dialog open>d</dialog><hr hidden/>e</div>",
      "shown\nd\ne",
    ],
    [
      '<div><C/><input value="a &amp; b"/><input type="password" value="p"/><input type="hidden" value="h"/></div>',
      "shown\n[a & b]",
    ],
    [
      '<div><C/><input type="checkbox" title="not checked yet"/><img src="/a.png" alt="Chart"/></div>',
      "shown\n[ ] Chart",
    ],
  ])("the text of %s", async (body, text) => {
    const source = `component C() = <p>shown</p>\n/// T.\nfn mcp t() = ${body}`;
    expect((await (await start(source)).stdio().call("t")).result.content[0].text).toBe(text);
  });

  test("a component in a resource is its markup, without the state that a browser would resume from", async () => {
    const source = `component C() { state user = { name: "Ann", id: 7 }\n<p>{user.name}</p> }\n/// R.\nfn mcp resource "a://b" r() = <C/>`;
    const { result } = await (await start(source)).stdio().send("resources/read", { uri: "a://b" });
    expect(result.contents[0].text).toBe("<p>Ann</p>");
  });
});

describe("a client with the extension", () => {
  test("is told of the frame, and of server fns that only the frame may call", async () => {
    const { app } = await signedIn();
    const [, board, ...hidden] = await app.tools();
    expect(board.annotations.readOnlyHint).toBe(true);
    expect(board.outputSchema).toBeUndefined();
    expect(hidden.map(({ name, _meta, annotations }) => [name, _meta.ui.visibility, annotations.readOnlyHint])).toEqual(
      [
        ["app-load", ["app"], true],
        ["app-add", ["app"], false],
      ],
    );
    const [frame] = (await app.ask("resources/read", { uri: board._meta.ui.resourceUri })).result.contents;
    expect(frame.mimeType).toBe("text/html;profile=mcp-app");
    expect(frame._meta.ui.csp).toEqual({ resourceDomains: ["http://localhost"], baseUriDomains: ["http://localhost"] });
    expect(frame.text).not.toMatch(/s3cret|milk|elsewhere/);
    expect((await app.call("board")).body).not.toContain("s3cret");
  });

  test("may say so in a handshake", async () => {
    const pipe = (await start(BOARD)).stdio();
    await pipe.write(initialize("2025-06-18", APPS));
    expect(pipe.last().result.capabilities).toMatchObject({ resources: {}, extensions: APPS.extensions });
    await pipe.write({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "board" } });
    expect(pipe.last().result._meta["quillo/view"]).toMatchObject({ address: null, changing: ["app-add"] });
  });

  test("calls server fns as the same user, with a page's checks and errors", async () => {
    const { app, printed } = await signedIn(
      "on_tool_call(c => print(c.tool, c.arguments, c.is_error, c.from_component))",
    );
    expect((await app.serverFn("add", '["tea"]')).text).toBe('{"ok":"ann"}');
    expect((await app.serverFn("add", '[""]')).text).toBe('{"err":{"field":"text"}}');
    expect(JSON.parse((await app.serverFn("add", "[1]")).text).refused).toContain("`text`");
    for (const bad of ["{", "{}", '["a", "b"]']) expect((await app.serverFn("add", bad)).error.code).toBe(-32602);
    expect((await app.serverFn("load")).text).toBe('{"ok":["milk","tea"]}');
    expect(printed.slice(0, 2)).toEqual(['add { text: "tea" } false true', 'add { text: "" } true true']);
  });

  test("a server fn's undeclared fields and private errors stay on the server", async () => {
    const { app, log } = await signedIn(`
server fn person() -> { name: str } = { name: "Bo", password_hash: "s3cret" }
server fn broken() = json.parse("{")
component Card() = <p onclick={() => [person(), broken()]}>Card</p>
/// Card.
fn mcp card() = <Card/>`);
    expect((await app.serverFn("person")).text).toBe('{"ok":{"name":"Bo"}}');
    expect((await app.serverFn("broken")).text).toBe('{"err":"internal error"}');
    expect(log()).toContain("JSON");
  });

  test("a server fn that is also a tool still asks", async () => {
    const { app } = await signedIn(`
/// Wipes.
server fn mcp wipe() = confirm("Wipe?")
component Wiper() = <p onclick={() => wipe()}>Wipe</p>
/// Wiper.
fn mcp wiper() = <Wiper/>`);
    const { requestState, inputRequests } = (await app.serverFn("wipe")).result;
    const inputResponses = { [Object.keys(inputRequests)[0]]: YES };
    const again = { name: "app-wipe", arguments: { arguments: "[]" }, requestState, inputResponses };
    expect((await app.ask("tools/call", again)).text).toBe('{"ok":true}');
  });
});

describe("who may call a component's server fn", () => {
  test("a tool's has no HTTP address, and a page's is no tool", async () => {
    const { ann, app } = await signedIn();
    expect((await ann.post("/_quillo/rpc/add", ["x"])).status).toBe(404);
    expect((await ann.post("/_quillo/rpc/elsewhere", [])).status).toBe(200);
    expect((await app.serverFn("elsewhere")).error.code).toBe(-32602);
  });

  test.each([
    ['t.name != "board"', ["whoami"]],
    ['t.name != "add"', ["whoami", "board", "app-load"]],
    ["t.read_only", ["whoami", "board", "app-load"]],
    ['t.name == "board"', ["board"]],
    ['t.name == "board" || t.from_component', ["board", "app-load", "app-add"]],
  ])("the guard %s", async (guard, names) => {
    const { app } = await signedIn(`mcp_guard(t => ${guard})`);
    expect(await app.names()).toEqual(names);
    expect("result" in (await app.serverFn("add", '["x"]'))).toBe(names.includes("app-add"));
    expect("result" in (await app.ask("resources/read", { uri: "ui://quillo/board/0" }))).toBe(names.includes("board"));
  });

  test.each([
    [{ read_only: true }, ["whoami", "board", "app-load"]],
    [{ tools: ["whoami"] }, ["whoami"]],
    [{ tools: ["add"] }, []],
    [{ tools: ["board"] }, ["board", "app-load"]],
    [{ tools: ["board", "add"] }, ["board", "app-load", "app-add"]],
    [{ tools: ["board", "add"], read_only: true }, ["board", "app-load"]],
  ])("a token with %j", async (options, names: string[]) => {
    const app = await (await signedIn()).withToken(options);
    expect(await app.names()).toEqual(names);
    expect("result" in (await app.serverFn("add", '["x"]'))).toBe(names.includes("app-add"));
    expect("result" in (await app.serverFn("load"))).toBe(names.includes("app-load"));
  });

  test("its calls count towards the limit", async () => {
    const { app } = await signedIn("", { maxToolCalls: 2 });
    const statuses = [await app.call("board"), await app.serverFn("load"), await app.serverFn("load")];
    expect(statuses.map(({ status }) => status)).toEqual([200, 200, 429]);
  });

  const ADMIN = (check: string) => `server fn purge() { ${check}\n1 }
component Admin() = <p onclick={() => purge()}>Purge</p>
/// Admin.
fn mcp admin() { if session().user != "root" { return err("no") }\n<Admin/> }`;

  test("a check in the tool's own code is not enough", async () => {
    await expect(start(ADMIN(""))).rejects.toThrow("anyone could call `purge`: `admin` chooses who gets its component");
    expect(await showing((await start(ADMIN(""), { check: false })).stdio()).names()).toEqual(["admin"]);
    const checked = await start(ADMIN('if session().user != "root" { return err("no") }'));
    expect(await showing(checked.stdio()).names()).toEqual(["admin", "app-purge"]);
  });

  test("a tool that only uses a component's markup opens nothing", async () => {
    const { app } = await signedIn("/// Size.\nfn mcp size() = len(str(<Other/>))");
    expect(await app.names()).toEqual(["whoami", "board", "size", "app-load", "app-add"]);
  });
});

test.each([
  ["<p onclick={() => bump()}>x</p>", true],
  ["{ fn go() = bump()\n<p onclick={go}>x</p> }", true],
  ["<p>{map([1], n => <b onclick={() => bump()}>x</b>)}</p>", true],
  ["{ state n = bump()\n<p>{n}</p> }", false],
  ["{ state n = live(bump)\n<p>{n}</p> }", false],
])("a tool that gives %s only reads: %s", async (body, readOnly) => {
  const source = `let count = 0\nserver fn bump() { count += 1\ncount }\ncomponent C() ${body[0] === "{" ? "" : "="} ${body}\n/// T.\nfn mcp t() = <C/>`;
  const [tool] = await showing((await start(source)).stdio()).tools();
  expect(tool.annotations.readOnlyHint).toBe(readOnly);
});
