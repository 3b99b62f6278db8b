import type { WebSocketRoute } from "@playwright/test";
import { expect, hold, pageOf, resumed, test } from "./fixtures.ts";

const BOARD = `
  db.open("board.db")
  db.exec("create table if not exists notes (room text, body text)")
  let loads = 0
  server fn notes_in(room: str) {
    unwatched(() => loads += 1)
    map(db.query("select body from notes where room = ?", room), (note) => note.body)
  }
  server fn add(room: str, body: str) { db.exec("insert into notes values (?, ?)", room, body) }
  component Board() {
    state room = "hall"
    state notes = live(notes_in, room)
    <div>
      <input value={room}/><button onclick={() => add(room, "note")}>add</button>
      <p>{waiting(notes) ? "loading" : join(notes, ",")}</p>
    </div>
  }
  route GET /loads = loads
  ${pageOf("<Board/>")}`;

test("two tabs show each other's changes, and follow their arguments", async ({ page, context, open }) => {
  const url = await open(BOARD);
  const other = await context.newPage();
  await other.goto(url);
  await page.click("button");
  await expect(other.locator("p")).toHaveText("note");
  await other.click("button");
  await expect(page.locator("p")).toHaveText("note,note");
  await page.fill("input", "attic");
  await expect(page.locator("p")).toHaveText("");
});

test("connecting does not run the loader again, unless a change was missed", async ({ page, start }) => {
  const { url } = await start(BOARD);
  const answered = page.waitForEvent("websocket").then((socket) => socket.waitForEvent("framereceived"));
  await page.goto(url);
  await answered;
  expect(await (await page.request.get(`${url}/loads`)).text()).toBe("1");

  const release = await hold(page, "**/_quillo/b/*");
  await page.reload({ waitUntil: "domcontentloaded" });
  await page.request.post(`${url}/_quillo/rpc/add`, { data: ["hall", "missed"] });
  release();
  await expect(page.locator("p")).toHaveText("missed");
});

test("a page that loses its connection catches up when it gets it back", async ({ page, open }) => {
  const sockets: WebSocketRoute[] = [];
  let isOnline = true;
  await page.routeWebSocket("**/_quillo/live", (socket) => {
    if (isOnline) sockets.push(socket.connectToServer(), socket);
    else socket.close();
  });
  const url = await open(BOARD);
  await page.click("button");
  await expect(page.locator("p")).toHaveText("note");
  isOnline = false;
  for (const socket of sockets.splice(0)) await socket.close();
  await page.request.post(`${url}/_quillo/rpc/add`, { data: ["hall", "offline"] });
  await page.fill("input", "elsewhere");
  await page.fill("input", "hall");
  await expect(page.locator("p")).toHaveText("loading");
  isOnline = true;
  await expect(page.locator("p")).toHaveText("note,offline");
});

test("a loader runs with the cookies that the page has now", async ({ page, open }) => {
  await open(`
    server fn who() = session().user ?? "nobody"
    server fn sign_in() { set_session({ user: "ann" }) }
    component Who() {
      state name = live(who)
      <button onclick={() => sign_in()}>{name}</button>
    }
    ${pageOf("<Who/>")}`);
  await page.click("button");
  await expect(page.locator("button")).toHaveText("ann");
});

test("a component that leaves the page leaves no timer, listener, stream or subscription", async ({ page, start }) => {
  await page.addInitScript(() => {
    const timers = new Set();
    Object.assign(window, { timers });
    for (const kind of ["Interval", "Timeout"]) {
      const [set, clear] = [(window as any)[`set${kind}`], (window as any)[`clear${kind}`]];
      (window as any)[`set${kind}`] = (fn: any, ms: number) => {
        const id = set(fn, ms);
        if (ms === 54_321) timers.add(id);
        return id;
      };
      (window as any)[`clear${kind}`] = (id: number) => timers.delete(id) || clear(id);
    }
  });
  const { url } = await start(`
    server fn one() = 1
    route GET /feed = events((send) => while true { send(1); sleep(50) })
    component Busy(pace) {
      state n = live(one)
      state heard = 0
      if pace > 0 { every(54321, () => null) }
      listen("/feed", (data) => heard = data)
      fn count_key() { js("keys.add", pace) }
      fn follow_keys() {
        js("addEventListener", "keydown", count_key)
        () => js("removeEventListener", "keydown", count_key)
      }
      <p @mount={follow_keys} onclick={() => { one(); run_after(54321, () => null) }}>{heard}</p>
    }
    component Host() {
      state pace = 1
      <div><button onclick={() => pace += 1}>next</button>{pace < 3 && <Busy {pace}/>}</div>
    }
    ${pageOf("<Host/>")}`);
  await page.addInitScript("window.keys = new Set()");
  const socket = page.waitForEvent("websocket");
  await page.goto(url);
  await resumed(page);
  await expect(page.locator("p")).toHaveText("1");
  await page.click("p");
  await page.click("button");
  await expect.poll(() => page.evaluate("timers.size")).toBe(2);
  await page.keyboard.press("a");
  const ended = [(await socket).waitForEvent("close"), page.waitForEvent("requestfailed")];
  await page.click("button");
  await Promise.all(ended);
  await page.keyboard.press("a");
  expect(await page.evaluate("[timers.size, ...keys]")).toEqual([0, 2]);
});

test("`every` keeps a loader's refreshes apart", async ({ page, open }) => {
  await open(`
    let count = 0
    server fn eager() = count
    server fn hourly() = count
    server fn bump() { count += 1 }
    component Both() {
      state slow = live({ every: "60m" }, hourly)
      state soon = live({ every: 300 }, eager)
      <button onclick={() => bump()}>{soon} {slow}</button>
    }
    ${pageOf("<Both/>")}`);
  const button = page.getByRole("button");
  // The first change may come before the page has connected, and is then caught up with at once.
  await button.click();
  await expect(button).toHaveText(/^1 /);
  await button.click();
  await expect(button).toHaveText(/^2 [01]$/);
  await button.click();
  await expect(button).toHaveText(/^3 [01]$/);
});
