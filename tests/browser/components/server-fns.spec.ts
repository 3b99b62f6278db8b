import type { Page, Route } from "@playwright/test";
import { expect, pageOf, test } from "./fixtures.ts";

/** Holds each call of a server fn, for the test to answer in the order it likes. */
async function heldCalls(page: Page) {
  const calls: Route[] = [];
  await page.route("**/_quillo/rpc/*", (route) => void calls.push(route));
  return async (index: number) => {
    await expect.poll(() => calls.length).toBeGreaterThan(index);
    const finished = page.waitForEvent("requestfinished");
    await calls[index].continue();
    await finished;
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  };
}

test("a caller gets the value, the error, or an error that says what went wrong", async ({ page, open, errors }) => {
  await open(`
    server fn echo(value) = value
    server fn refuse() = err({ code: 7 })
    server fn forbid() = reply 403 { error: "members only" }
    fn all_three() = parallel(() => echo([2.0, 0.30m, 9007199254740993, { "$x": 1 }]), refuse, forbid)
    component Calls() {
      state got = "none"
      <p onclick={() => { got = "waiting"; got = str(all_three()); let unread = refuse(); got = "saved" }}>{got}</p>
    }
    ${pageOf("<Calls/>")}`);
  const answer = await heldCalls(page);
  await page.click("p");
  await expect(page.locator("p")).toHaveText("waiting");
  for (const index of [2, 1, 0]) await answer(index);
  await expect(page.locator("p")).toHaveText(
    '[[2.0, 0.30m, 9007199254740993, { "$x": 1 }], err({ code: 7 }), err("forbid: the server answered 403: members only")]',
  );
  expect(errors.splice(0)).toEqual([expect.stringContaining("403")]);
  await answer(3);
  await expect.poll(() => errors.splice(0)).toEqual([expect.stringContaining("an error was dropped")]);
  await expect(page.locator("p")).not.toHaveText("saved");
});

const SEARCH = `
  server fn echo(value) = value
  component Search() {
    state query = ""
    state found = "none"
    state status = "idle"
    state total = 0
    state log = []
    fn search() {
      let answer = echo(query)
      if answer == "" { return }
      found = upper(answer)
      status = "got " + query
    }
    <div>
      <input value={query}/>
      <button #search onclick={search}>search</button>
      <button #tidy onclick={() => query = echo("tidied")}>tidy</button>
      <button #add onclick={() => total += echo(1)}>add</button>
      <button #log onclick={() => log = [...log, echo(query)]}>log</button>
      <button #push onclick={() => log = push(log, echo(query))}>push</button>
      <p>{found} {status} {total} {str(log)}</p>
    </div>
  }
  ${pageOf("<Search/>")}`;

test("an answer that was overtaken is dropped", async ({ page, open }) => {
  await open(SEARCH);
  const answer = await heldCalls(page);
  for (const query of ["a", "b", "c"]) {
    await page.fill("input", query);
    await page.click("#search");
  }
  await answer(0);
  await expect(page.locator("p")).toHaveText("none idle 0 []");
  await answer(2);
  await answer(1);
  await expect(page.locator("p")).toHaveText("C got c 0 []");
  await page.click("#tidy");
  await page.fill("input", "typed since");
  await answer(3);
  await expect(page.locator("input")).toHaveValue("typed since");
});

test("an assignment that reads its own target is never dropped, and reads it after the wait", async ({
  page,
  open,
}) => {
  await open(SEARCH);
  const answer = await heldCalls(page);
  for (const [query, button] of ["add", "add", "log", "push", "log"].entries()) {
    await page.fill("input", `${query}`);
    await page.click(`#${button}`);
  }
  for (const index of [4, 3, 2, 1, 0]) await answer(index);
  await expect(page.locator("p")).toHaveText('none idle 2 ["4", "3", "2"]');
});

test("an initializer waits on the server, and is null at first in the browser", async ({ page, open }) => {
  await open(`
    server fn greeting() = "hello"
    component Greeting() {
      state text = greeting()
      <p>{str(text)}</p>
    }
    component Two() {
      state both = false
      state preview = markdown("*a*")
      <div onclick={() => { both = true; preview = markdown("**b** <i>") }}><Greeting/>{both && <Greeting/>}<aside>{preview}</aside></div>
    }
    ${pageOf("<Two/>")}`);
  const answer = await heldCalls(page);
  await page.click("p");
  await expect(page.locator("div > p")).toHaveText(["hello", "null"]);
  await answer(0);
  await expect(page.locator("div > p")).toHaveText(["hello", "hello"]);
  await expect(page.locator("aside strong")).toHaveText("b");
});
