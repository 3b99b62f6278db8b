import { expect, test } from "vitest";
import { BUILTINS } from "../../runtime/builtins/index.ts";
import { withoutPlumbing } from "../../runtime/web/components/markers.ts";
import { site } from "./support.ts";

const assetsOf = (page: string) => page.match(/\/_quillo\/[rbs]\/\w+\.(js|css)/g) ?? [];

const SHOP = {
  ".env": "API_KEY=key-from-env\nPUBLIC_SHOP=corner-shop\nPUBLIC_UNUSED=not-asked-for\n",
  "main.qwe": `
    db.open(":memory:")
    let KEY = env("API_KEY")
    let SALT = "salt-in-source"
    let GREETING = "greeting-constant"
    let { started, token } = { started: now(), token: "token-beside-a-constant" }
    route GET /token = len(token)
    /// doc-of-a-type
    type Line = { qty: int }
    fn server_helper() = SALT + "helper-only-on-the-server"
    server fn total(extra = "default-on-the-server") = db.one("select 1 as sql_text").sql_text + len(KEY + server_helper())
    component Basket() {
      style css\`p { color: red }\`
      state sum = live(total)
      // comment-in-source
      <p onclick={() => sum = total() + Line({ qty: 1 }).qty}>{GREETING} {env("PUBLIC_SHOP")} {sum} {started}</p>
    }
    component Admin() = <p>admin-only-text {re.test("a", "a")}</p>
    route GET / = <html><head></head><body><Basket/></body></html>
    route GET /admin = <Admin/>
    route GET /plain = <p>{"<!--q[\\"x\\" data-q=\\"x\\""}</p>`,
};

test("a page's scripts hold what its components reach, and no server code or secret", async () => {
  const { text } = await site(SHOP);
  const page = await text("/");
  const sent = [page, ...(await Promise.all(assetsOf(page).map(text)))].join("\n");
  for (const wanted of ["greeting-constant", "corner-shop"]) expect(sent.split(wanted)).toHaveLength(3);
  const secrets =
    /key-from-env|token-beside|API_KEY|not-asked-for|salt-in-source|only-on-the-server|default-on-the|sql_text|admin-only|comment-in|doc-of|RE2/;
  expect(sent).not.toMatch(secrets);
  expect(await text("/plain")).not.toMatch(/<script|<link/);
});

test("any server of the program serves a page's files, for good, and nothing under a wrong name", async () => {
  const [first, second] = [await site(SHOP), await site(SHOP)];
  const assets = assetsOf(await first.text("/"));
  expect(assets).toHaveLength(3);
  for (const path of assets) {
    const answer = await fetch(second.url + path);
    expect(answer.headers.get("cache-control")).toContain("immutable");
    expect(await answer.text()).toBe(await first.text(path));
    expect((await fetch(second.url + path.replace(/\/\w{16}/, `/${"0".repeat(16)}`))).status).toBe(404);
  }
});

test("the server renders controls with their values, and a styled view needs no script", async () => {
  const { text } = await site(`
    component Form() {
      state size = 2
      state note = "\\n<hi>"
      <form><select value={size}><option selected>1</option>{for n in [2, 2] => <option value={n}>x</option>}</select><textarea bind:value={note}/></form>
    }
    view Styled() { style "b { top: 0 }"; <b>x</b> }
    route GET / = <Form/>
    route GET /styled = <Styled/>`);
  expect(withoutPlumbing(await text("/"))).toBe(
    '<form><select><option>1</option><option value="2" selected>x</option><option value="2">x</option></select><textarea>\n\n&lt;hi&gt;</textarea></form>',
  );
  expect(assetsOf(await text("/styled"))).toEqual([expect.stringContaining(".css")]);
});

test("rendering fails on what cannot be sent to the browser, and hides private errors", async () => {
  const { url, text } = await site(`
    component Shows(given) = <p>x</p>
    component Keeps() { state f = () => 1; <p>x</p> }
    component Fetches() { state got = http.get("/"); <p>x</p> }
    route GET /fn = <Shows given={() => 1}/>
    route GET /html = <Shows given={[<b/>]}/>
    route GET /state = <Keeps/>
    route GET /http = <Fetches/>
    route GET /private = <Shows given={read_file("missing-file.txt")}/>`);
  for (const path of ["/fn", "/html", "/state", "/http"]) expect((await fetch(url + path)).status).toBe(500);
  expect(await text("/private")).toContain('{"$quillo_err":"internal error"}');
});

test("a component reads no more of a private error on the server than in the browser", async () => {
  const { text, server } = await site(`
    server fn notes() = read_file("private-notes.txt")
    server fn both() = { own: err("sold out"), builtin: [notes()] }
    component Reads(given) {
      state followed = live(notes)
      state message = notes().error
      state nested = both()
      <p>{given.error}, {followed.error}, {message}, {nested.builtin[0].error}, {nested.own.error}</p>
    }
    route GET / = <Reads given={notes()}/>`);
  const page = await text("/");
  expect(page).toContain(`<p>${"internal error, ".repeat(4)}sold out</p>`);
  expect(page).not.toContain("private-notes");
  await expect.poll(server.log).toContain("private-notes");
});

test("long children are sent once, unless the page cannot give them back", async () => {
  const { text } = await site(`
    component Box(children) = <div><img alt=""/><h2>Box</h2>{children}</div>
    component Folded(children) = <div>{false && children}</div>
    component Grid(children) = <table>{children}</table>
    let LONG = "needle" + repeat(".", 2000)
    route GET /nested = <Box><Box><Box><p>{LONG}</p></Box></Box></Box>
    route GET /folded = <Folded><p>{LONG}</p></Folded>
    route GET /table = <Grid><tr><td>{LONG}</td></tr></Grid>`);
  const copies = async (path: string) => (await text(path)).split("needle").length - 1;
  expect(await Promise.all(["/nested", "/folded", "/table"].map(copies))).toEqual([1, 1, 2]);
});

test("the browser's library has every builtin that a component may use", async () => {
  const { exports } = JSON.parse((await (await import("#browser-library")).manifest()).default).editions.at(-1);
  const allowed = [...BUILTINS.values()].filter(({ where = "browser" }) => where === "browser");
  expect(allowed.map(({ name }) => name).filter((name) => !(`builtin ${name}` in exports))).toEqual([]);
});
