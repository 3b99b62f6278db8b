import AxeBuilder from "@axe-core/playwright";
import { expect, pageOf, resumed, test } from "./fixtures.ts";

const ASKING = `
  component Asking() {
    state answers = []
    fn put(question, options) { answers = push(answers, ask(question, options)) }
    <div>
      <button #plain onclick={() => put("Keep <b>it</b>?", null)}>plain</button>
      <button #risky onclick={() => put("Burn it?", { title: "Careful", ok: "Burn", tone: "danger" })}>risky</button>
      <button #two onclick={() => parallel(() => put("First?", null), () => put("Second?", null))}>two</button>
      <button #tell onclick={() => { notify("Saved", { tone: "success", seconds: 60 }); notify("Brief", { seconds: 0.3 }) }}>tell</button>
      <output>{str(answers)}</output>
    </div>
  }
  ${pageOf("<Asking/>")}`;

test("the dialog is answered by keyboard alone", async ({ page, open }) => {
  await open(ASKING);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("Tab", "Enter");
  await expect(page.getByRole("dialog")).toContainText("Keep <b>it</b>?");
  await expect(page.locator(".q-ok")).toBeFocused();
  await press("Tab", "Tab", "Shift+Tab", "Tab", "Enter");
  await expect(page.locator("#plain")).toBeFocused();
  await press("Tab", "Enter");
  await expect(page.locator(".q-danger .q-cancel")).toBeFocused();
  const { violations } = await new AxeBuilder({ page }).include(".q-notices").withTags(["wcag2a", "wcag2aa"]).analyze();
  expect(violations).toEqual([]);
  await press("Escape");
  await expect(page.locator("output")).toHaveText("[true, false]");
  await expect(page.locator("#risky")).toBeFocused();
});

test("questions queue, the backdrop declines, and toasts stack and go", async ({ page, open }) => {
  await open(ASKING);
  await page.click("#two");
  await expect(page.getByRole("dialog")).toContainText("First?");
  await page.click(".q-backdrop", { position: { x: 2, y: 2 } });
  await expect(page.getByRole("dialog")).toContainText("Second?");
  await page.click(".q-ok");
  await expect(page.locator("output")).toHaveText("[false, true]");
  await page.click("#tell");
  await expect(page.locator(".q-toast[role=status]")).toHaveText(["Saved"]);
  await page.click(".q-success .q-close");
  await expect(page.locator(".q-toast")).toHaveCount(0);
});

test("every survives an error, and run_after fires once", async ({ page, open, errors }) => {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(1000);
  await open(`
    component Ticks() {
      state n = 0
      state fired = 0
      every(1000, () => { n += 1; if n == 2 { unwrap(err("second")) } })
      run_after(1500, () => fired += 1)
      <p>{n} {fired}</p>
    }
    ${pageOf("<Ticks/>")}`);
  await page.clock.runFor(4000);
  await expect(page.locator("p")).toHaveText("4 1");
  expect(errors.splice(0)).toEqual([expect.stringContaining("second")]);
});

test("listen reads events, resumes after a cut, and stops on false", async ({ page, open, errors }) => {
  await open(`
    route GET /feed {
      let last = request.headers["last-event-id"]
      events((send) => {
        if last == null { send({ n: 1 }, { event: "first", id: "a1" }); sleep(200); unwrap(err("cut")) }
        send(last); send("stop"); send("unheard")
      })
    }
    component Feed() {
      state heard = []
      listen("/feed", (data, name) => { heard = push(heard, [name, data]); data != "stop" })
      <p>{str(heard)}</p>
    }
    ${pageOf("<Feed/>")}`);
  await expect(page.locator("p")).toHaveText('[["first", { n: 1 }], ["message", "a1"], ["message", "stop"]]');
  expect(errors.splice(0)).toEqual([expect.stringContaining("Failed to load resource")]);
});

test("listen reads lines of JSON however they are cut, and plain text as it comes", async ({ page, open }) => {
  await open(`
    route GET /lines = stream((send) => { send('{"n":'); sleep(50); send('1.0}\\r\\n\\n[2]') }, { type: "application/x-ndjson" })
    route GET /text = stream((send) => { send("1"); sleep(50); send("é") })
    component Feed() {
      state lines = []
      state text = ""
      listen("/lines", (line) => lines = push(lines, line))
      listen("/text", (chunk) => text += chunk)
      <p>{str(lines)} {text}</p>
    }
    ${pageOf("<Feed/>")}`);
  await expect(page.locator("p")).toHaveText("[{ n: 1.0 }, [2]] 1é");
});

test("links and navigate push history once url() is read", async ({ page, start, errors }) => {
  const { url } = await start(`
    component App() = <nav>
      <p>{str(url())}</p><a #soft href="/b?q=1&q=caf%C3%A9#end">soft</a><a #hard href="/c" data-reload>hard</a>
      <button #go onclick={() => navigate("/d")}>go</button>
      <button #bad onclick={() => navigate(" Java\\tScript:alert(1)")}>bad</button>
    </nav>
    ${pageOf("<App/>", "/*")}`);
  await page.goto(`${url}/a#top`);
  await resumed(page);
  await page.evaluate("window.same = true");
  await expect(page.locator("p")).toHaveText('{ path: "/a", query: {}, hash: "top" }');
  await page.click("#soft");
  await expect(page.locator("p")).toHaveText('{ path: "/b", query: { q: "café" }, hash: "end" }');
  await page.click("#go");
  await expect(page).toHaveURL(`${url}/d`);
  await page.goBack();
  await expect(page.locator("p")).toContainText('"/b"');
  await page.click("#bad");
  expect(errors.splice(0)).toEqual([expect.stringContaining("javascript:")]);
  expect(await page.evaluate("window.same")).toBe(true);
  await page.click("#hard");
  await expect(page.locator("p")).toContainText('"/c"');
  expect(await page.evaluate("window.same")).toBeUndefined();
});

test("js reaches the page's globals, objects and promises", async ({ page, open }) => {
  await page.addInitScript("window.show = (...args) => args.map((arg) => typeof arg + ' ' + (arg.a ?? arg)).join()");
  await open(`
    route GET /data = { n: 4 }
    component Page() {
      state title = js("document.title")
      state got = []
      fn look() {
        let body = js("document.body")
        body.dataset.online = "calm"
        got = [
          js("show", { a: 1 }, 2.0, 0.10m, 9007199254740993), is_err(js("no.such")), js_has("no.such"),
          body == js("document.querySelector", "body"), body == js("document.head"), body.getAttribute("data-online"),
          js("Promise.resolve", 5), is_err(js("Promise.reject", "no")), js("Promise.resolve", 5).then((n) => n + 1),
          js_new("URL", "http://a.test/p").pathname, js("Array.from", [1, 2], (n) => n * 2), js("fetch", "/data").json().n,
          http.get("/data").json.n,
        ]
      }
      <p onclick={look}>{title} {str(got)}</p>
    }
    ${pageOf("<Page/>")}`);
  await page.click("p");
  await expect(page.locator("p")).toHaveText(
    'Test ["object 1,number 2,string 0.10,bigint 9007199254740993", true, false, true, false, "calm", 5, true, 6, "/p", [2, 4], 4, 4]',
  );
});

test("what turns text into code is blocked as it runs", async ({ page, open, errors }) => {
  await open(`
    component Slips() {
      fn set_field(name, value) { js("document.querySelector", "a")[name] = value }
      <p>
        <button onclick={() => set_field("innerHTML", "<b>x</b>")}>1</button>
        <button onclick={() => set_field("href", " JavaScript:alert(1)")}>2</button>
        <button onclick={(e) => e.target["insertAdjacentHTML"]("afterend", "<b>x</b>")}>3</button>
        <a>link</a>
      </p>
    }
    ${pageOf("<Slips/>")}`);
  for (const button of await page.locator("button").all()) await button.click();
  expect(errors.splice(0)).toEqual(Array(3).fill(expect.stringContaining("is blocked")));
  await expect(page.locator("b, [href]")).toHaveCount(0);
});

test("the standard library gives the same answers in the browser", async ({ page, open }) => {
  await open(`
    type Item = { name: str, qty: int = 1 }
    fn sample() = str([
      sort_by([Item({ name: "b" }), Item({ name: "a", qty: 3 })], (item) => item.name), json.parse("[1.0]"),
      re.replace("aXb", "(x+)+", "-", "i"), date.format("2027-03-01", "long"), date.to_zone("2027-03-01T00:00:00Z", "Asia/Tokyo"),
      money.format(money.of(1234.5m, "EUR"), "de"), round(2.5), math.pi, len(uuid()), upper("é"), url_encode("a b"), now() > 0,
    ])
    component Same() {
      state served = sample()
      state here = ""
      <div onclick={() => here = sample()}><p>{served}</p><p>{here}</p></div>
    }
    ${pageOf("<Same/>")}`);
  await page.click("p");
  await expect(page.locator("p").last()).toHaveText((await page.locator("p").first().textContent()) as string);
});

test.describe("in German", () => {
  test.use({ locale: "de" });

  test("a component translates and formats as the server did, and is sent only the texts it uses", async ({
    page,
    open,
  }) => {
    await open(`
      translations({
        en: { cart: { one: "{count} item", other: "{count} items" }, unit: { kg: "kilos" }, admin: "never sent" },
        de: { cart: { one: "{count} Ding", other: "{count} Dinge" } },
      })
      component Cart(unit = "kg") {
        state count = 1
        <p onclick={() => count += 1}>{locale()} {t("cart", { count })} {t(\`unit.\${unit}\`)} {money.format(money.of(count, "EUR"))}</p>
      }
      ${pageOf("<Cart/>")}`);
    await expect(page.locator("p")).toHaveText("de 1 Ding kilos 1,00 €");
    await page.click("p");
    await expect(page.locator("p")).toHaveText("de 2 Dinge kilos 2,00 €");
    expect(await page.content()).not.toContain("never sent");
  });
});

test("every skips ticks while its last one waits, but for 30 s at most", async ({ page, open }) => {
  await page.clock.install();
  await open(`
    component Poll() {
      state ticks = 0
      <button onclick={() => every(1000, () => { ticks += 1; ask("Go on?") })}>{ticks}</button>
    }
    ${pageOf("<Poll/>")}`);
  await page.clock.pauseAt(Date.now() + 600_000);
  const ticks = page.locator("main button");
  await ticks.click();
  await page.clock.runFor(5500);
  await expect(ticks).toHaveText("1");
  await page.locator(".q-ok").click();
  await page.clock.runFor(29_000);
  await expect(ticks).toHaveText("2");
  await page.clock.runFor(3000);
  await expect(ticks).toHaveText("3");
});

test("http takes the server's options, as far as a browser can", async ({ page, open, errors }) => {
  await open(`
    let served = 0
    route GET /next { served += 1; { n: served } }
    route GET /moved = redirect("/next")
    component Client() {
      state seen = ""
      fn next(options) = http.get("/next", null, options).json.n
      fn run() {
        let counts = [next({ cache: "1m" }), next({ cache: "1m" }), next({ cache: 0, public_only: false })]
        seen = str([counts, http.get("/moved", null, { redirects: 3 }).json.n, is_err(http.get("/moved", null, { redirects: 0 }))])
        next({ public_only: true })
      }
      <button onclick={run}>[{seen}]</button>
    }
    ${pageOf("<Client/>")}`);
  await page.getByRole("button").click();
  await expect(page.getByRole("button")).toHaveText("[[[1, 1, 2], 3, true]]");
  await expect.poll(() => errors.join()).toContain("`public_only` works only on the server");
  errors.length = 0;
});
