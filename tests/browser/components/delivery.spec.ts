import { gzipSync } from "node:zlib";
import { expect, hold, pageOf, resumed, test } from "./fixtures.ts";

const SCRIPTS = "**/_quillo/{r,b}/*";

const COUNTER = `
  component Counter() {
    state n = 0
    <button onclick={() => n += 1}>{n} clicks</button>
  }`;

const NOTES = `
  component Notes() {
    state draft = ""
    state notes = []
    <div>
      <form action="/plain" onsubmit={() => { notes = push(notes, draft); draft = "" }}><input name="q" value={draft}/></form>
      <button onclick={() => notes = push(notes, "click")}>note</button>
      <p>{join(notes, ",")} [{draft}]</p>
    </div>
  }
  route GET /plain = "plain " + request.query.q
  ${pageOf("<Notes/>")}`;

test("a counter loads under 16 KB of script, and only once it is touched", async ({ page, start }) => {
  const { url } = await start(`${COUNTER}\n${pageOf("<Counter/>")}`);
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.body()));
  await page.goto(url, { waitUntil: "networkidle" });
  expect(scripts).toHaveLength(0);
  await page.evaluate("window.served = document.querySelector('button')");
  await page.click("button");
  await expect(page.locator("button")).toHaveText("1 clicks");
  expect(await page.evaluate("served.isConnected")).toBe(true);
  const texts = [...(await Promise.all(scripts)), (await page.locator("script").first().textContent()) ?? ""];
  expect(texts).toHaveLength(3);
  expect(texts.reduce((size, text) => size + gzipSync(text).length, 0)).toBeLessThan(16_000);
});

for (const [where, markup] of [
  ["directly in the body", "<html><body><Counter/></body></html>"],
  ["that is the whole answer", "<Counter/>"],
  ["that holds the whole page", "<Whole/>"],
]) {
  test(`a component ${where} resumes`, async ({ page, start }) => {
    const whole = "component Whole() = <html><head><title>Whole</title></head><body><Counter/></body></html>";
    await page.goto((await start(`${COUNTER}\n${whole}\nroute GET / = ${markup}`)).url);
    if (markup !== "<Whole/>") await page.waitForFunction("window.quilloBundle");
    await page.click("button");
    await expect(page.locator("button")).toHaveText("1 clicks");
    expect(await page.evaluate("document.querySelectorAll('head, body').length")).toBe(2);
  });
}

test("what is typed, clicked and submitted before the script has loaded is kept, in order", async ({ page, start }) => {
  const release = await hold(page, SCRIPTS);
  await page.goto((await start(NOTES)).url);
  await page.click("button");
  await page.locator("input").pressSequentially("one");
  await page.keyboard.press("Enter");
  await page.click("button");
  await page.fill("input", "two");
  release();
  await expect(page.locator("p")).toHaveText("click,one,click [two]");
  await page.keyboard.type("!");
  await expect(page.locator("input")).toHaveValue("two!");
});

test("when the script cannot load, a submit has its native effect", async ({ page, start, errors }) => {
  await page.route(SCRIPTS, (route) => route.abort());
  await page.goto((await start(NOTES)).url);
  await page.fill("input", "hello");
  await page.keyboard.press("Enter");
  await expect(page.locator("body")).toHaveText("plain hello");
  expect(errors.splice(0).join()).toContain("could not start");
});

test("resuming reruns no initializer, and mends what differs", async ({ page, start }) => {
  const release = await hold(page, SCRIPTS);
  const { url } = await start(`
    let STARTED = random_int(1, 1000000000)
    component Differs() {
      state lucky = random_int(1, 1000000000)
      let here = js_has("document")
      <div .own title={here ? "browser" : "server"}>
        {here ? <b>browser</b> : <i>server</i>}<input/><p>{lucky} {STARTED}</p><u>{here ? "yes" : "no"}!</u>
      </div>
    }
    ${pageOf("<Differs/>")}`);
  await page.goto(url);
  const numbers = (await page.locator("p").textContent()) ?? "";
  await page.fill("input", "typed");
  await page.evaluate("document.querySelector('div').classList.add('added')");
  release();
  await expect(page.locator("div")).toHaveText(`browser${numbers}yes!`);
  await expect(page.locator("div")).toHaveAttribute("title", "browser");
  await expect(page.locator("div")).toHaveClass("own added");
  await expect(page.locator("input")).toHaveValue("typed");
  await expect(page.locator("input")).toBeFocused();
});

test("components among the server's children resume, and start afresh when shown again", async ({ page, open }) => {
  await open(`${COUNTER}
    component Fold(children) {
      state open = true
      <div><a onclick={() => open = !open}>fold</a>{open && children}</div>
    }
    ${pageOf("<Fold>text <Counter/><p><Counter/></p></Fold>")}`);
  await page.click("div > button");
  await page.click("p > button");
  await expect(page.locator("div")).toHaveText("foldtext 1 clicks1 clicks");
  await page.click("a");
  await expect(page.locator("div")).toHaveText("fold");
  await page.click("a");
  await page.click("p > button");
  await expect(page.locator("div")).toHaveText("foldtext 0 clicks1 clicks");
});

test("text that holds markup stays text in props, state and live updates, under a strict policy", async ({
  page,
  start,
}) => {
  const hostile = `</script>--><img src=x onerror=alert(1)><!--q["x",[]]-->\\u2028'`;
  const { url } = await start(`
    csp()
    let said = \`${hostile}\`
    server fn latest() = said
    server fn repeat_it() { said = said + said }
    component Echo(text) {
      state copy = text
      state heard = live(latest)
      <div style={{ width: len(heard) }}><p>{text}</p><p>{copy}</p><p>{heard}</p><button onclick={() => { repeat_it(); notify(copy) }}>go</button></div>
    }
    ${pageOf("<Echo text={said}/>")}`);
  const response = await page.goto(url);
  expect(response?.headers()["content-security-policy"]).toContain("nonce-");
  await resumed(page);
  await page.click("button");
  const text = hostile.replace("\\u2028", " ");
  await expect(page.locator("p")).toHaveText([text, text, text + text, text]);
  await expect(page.locator("img")).toHaveCount(0);
});

test("under --base, scripts, calls and links all have the prefix", async ({ page, start }) => {
  const { url } = await start(
    `server fn next(n: int) = n + 1
    component Link() {
      state n = 0
      <p><a href={\`/item/\${n}\`}>{url().path}</a><button onclick={() => n = next(n)}>next</button></p>
    }
    ${pageOf("<Link/>")}`,
    "--base=/shop",
  );
  await page.route(`${url}/shop/**`, async (route) => {
    await route.fulfill({ response: await route.fetch({ url: route.request().url().replace("/shop", "") }) });
  });
  await page.goto(`${url}/shop/`);
  await page.click("button");
  await expect(page.locator("a")).toHaveAttribute("href", "/shop/item/1");
  await page.click("a");
  await expect(page.locator("a")).toHaveText("/item/1");
});

test("a component that the parser moves out of its paragraph costs the page nothing", async ({ page, open }) => {
  await open(`${COUNTER}
    component Block() = <div><Counter/></div>
    ${pageOf("<h1>before</h1><p>text<Block/></p><h2>after</h2>")}`);
  await page.click("button");
  await expect(page.locator("main")).toHaveText("beforetext1 clicksafter");
});

test("long children are read from the page, and come back as they were sent", async ({ page, open }) => {
  await open(`${COUNTER}
    component Fold(name, children) {
      state shown = true
      <div><a id={name} onclick={() => shown = !shown}>fold</a>{shown && children}</div>
    }
    ${pageOf(`<Fold name="outer">{"<i>&"}<Fold name="inner">a <Counter/> b<p>{repeat(".", 2000)}</p></Fold>end</Fold>`)}`);
  const markup = () => page.locator("main").innerHTML();
  const first = await markup();
  expect(await page.locator("main").textContent()).toBe(`fold<i>&folda 0 clicks b${".".repeat(2000)}end`);
  for (const fold of ["#inner", "#outer", "#inner"]) {
    await page.getByRole("button").click();
    await expect(page.getByRole("button")).toHaveText("1 clicks");
    await page.click(fold);
    await expect(page.locator("p")).toHaveCount(0);
    await page.click(fold);
    expect(await markup()).toBe(first);
  }
});

test("an untouched page that reads url() follows its hash, and Back after a reload", async ({ page, start }) => {
  const { url } = await start(`
    component Place() = <p>{url().path}#{url().hash}</p>
    ${pageOf("<Place/>", "/:name")}`);
  await page.goto(`${url}/first#top`);
  await expect(page.locator("p")).toHaveText("/first#top");
  await page.evaluate(() => history.pushState(null, "", "/second"));
  await page.reload();
  await expect(page.locator("p")).toHaveText("/second#");
  await page.evaluate(() => history.back());
  await expect(page.locator("p")).toHaveText("/first#top");
});
