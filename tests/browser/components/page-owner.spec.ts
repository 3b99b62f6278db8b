import { expect, pageOf, resumed, test } from "./fixtures.ts";

const TASKS = `
  db.open("tasks.db")
  db.exec("create table tasks (owner text, title text); insert into tasks values ('ana', 'water the fern')")
  db.exec("create table bans (name text)")
  server fn tasks() {
    if db.one("select 1 from bans where name = ?", session().user)? { reply 403 }
    if db.one("select 1 from bans where name = 'everyone'")? { return redirect("/closed") }
    db.query("select title from tasks where owner = ?", session().user)
  }
  server fn add(title: str) = db.exec("insert into tasks values (?, ?)", session().user, title)
  server fn become(user: str) = set_session({ user })
  server fn leave() = redirect("/closed")
  component Tasks(user) {
    state rows = live(tasks)
    <div>
      <h1>{user}</h1>
      <ul>{is_err(rows) ? "refused" : for row in rows => <li>{row.title}</li>}</ul>
      <button #add onclick={() => add("secret")?}>Add</button>
      <button #become onclick={() => become("ben")?}>Become</button>
      <button #leave onclick={() => { let _ = leave() }}>Leave</button>
    </div>
  }
  component Adder(user) = <button #add onclick={() => { let _ = add("secret") }}>{user}</button>
  route POST /in/:user = set_session({ user })
  route POST /out = end_session()
  route POST /ban/:name = db.exec("insert into bans values (?)", name)
  route GET /all = db.query("select * from tasks where title = 'secret'")
  route GET /closed = <p>closed</p>
  route GET /events = events((send) => { send("hello"); sleep(60000); send("too late") })
  ${pageOf('<Tasks user={session().user ?? "no one"}/>')}
  ${pageOf("<Adder user={session().user}/>", "/adder")}`;

async function signedIn(page, start, path = "/") {
  const { url } = await start(TASKS);
  const post = (to: string) => page.request.post(url + to);
  await post("/in/ana");
  await page.goto(url + path);
  await resumed(page);
  return { post, saved: async () => (await page.request.get(`${url}/all`)).json() };
}

test("a page whose person has signed out elsewhere stops showing their data", async ({ page, start }) => {
  const subscribed = new Promise((resolve) => page.on("websocket", (socket) => socket.on("framereceived", resolve)));
  const { post } = await signedIn(page, start);
  await subscribed;
  await expect(page.locator("li")).toHaveText("water the fern");
  await post("/out");
  await expect(page.locator("h1")).toHaveText("no one");
  await expect(page.locator("li")).toHaveCount(0);
});

test("a call from a page that was made for someone else does not run", async ({ page, start, errors }) => {
  const { post, saved } = await signedIn(page, start, "/adder");
  await post("/in/ben");
  await page.click("#add");
  await expect(page.locator("#add")).toHaveText("ben");
  expect(await saved()).toEqual([]);
  expect(errors.splice(0)).toEqual([expect.stringContaining("409")]);
  await page.click("#add");
  await expect.poll(saved).toEqual([{ owner: "ben", title: "secret" }]);
});

test("a refused loader stops showing its old data", async ({ page, start }) => {
  const { post } = await signedIn(page, start);
  await post("/ban/ana");
  await expect(page.locator("ul")).toHaveText("refused");
});

test("a redirect from a loader or a server fn moves the page", async ({ page, start }) => {
  const { post } = await signedIn(page, start);
  await page.click("#leave");
  await expect(page.locator("p")).toHaveText("closed");
  await page.goBack();
  await resumed(page);
  await post("/ban/everyone");
  await expect(page.locator("p")).toHaveText("closed");
});

test("a page goes along with its own sign-in", async ({ page, start }) => {
  const { saved } = await signedIn(page, start);
  await page.click("#become");
  await expect(page.locator("li")).toHaveCount(0);
  await page.click("#add");
  await expect.poll(saved).toEqual([{ owner: "ben", title: "secret" }]);
});

test("an event stream ends with its session", async ({ page, start }) => {
  await signedIn(page, start, "/adder");
  const heard = await page.evaluate(async () => {
    const reader = (await fetch("/events")).body.pipeThrough(new TextDecoderStream()).getReader();
    const first = await reader.read();
    await fetch("/out", { method: "POST" });
    return [first.value, (await reader.read()).done];
  });
  expect(heard).toEqual(['data: "hello"\n\n', true]);
});
