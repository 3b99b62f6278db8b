import { expect, hold, pageOf, test } from "./fixtures.ts";

const PROGRAM = `
  server fn save(text: str) = text == "bad" ? err("refused") : text
  component Note() {
    state sent = []
    state ended = 0
    fn send(event) {
      sent = push(sent, event.form.verb + " " + event.form.text)
      let saved = save(event.form.text)
      ended += 1
      saved
    }
    <form onsubmit={send}>
      <input name="text"/><button name="verb" value="save">Save</button><button name="verb" value="share">Share</button>
      <p>{join(sent, ", ")}</p><output>{ended}</output>
    </form>
  }
  ${pageOf("<Note/>")}`;

test("while its handler waits, a form ignores the same submit, and takes one that differs", async ({ page, open }) => {
  await open(PROGRAM);
  const release = await hold(page, "**/_quillo/rpc/*");
  await page.fill("input", "one");
  await page.getByText("Save", { exact: true }).dblclick();
  await page.press("input", "Enter");
  await expect(page.locator("p")).toHaveText("save one");

  await page.getByText("Share", { exact: true }).dblclick();
  await page.fill("input", "bad");
  await page.press("input", "Enter");
  await page.press("input", "Enter");
  await expect(page.locator("p")).toHaveText("save one, share one, save bad");

  release();
  await expect(page.locator("output")).toHaveText("3");
  await page.press("input", "Enter");
  await expect(page.locator("p")).toHaveText("save one, share one, save bad, save bad");
});

test("texts that are sent one after another before the scripts have loaded stay apart", async ({ page, start }) => {
  const release = await hold(page, "**/_quillo/b/*");
  const { url } = await start(`
    component List() {
      state items = []
      state draft = ""
      <form onsubmit={() => { items = push(items, draft); draft = "" }}><input value={draft}/><p>{join(items, ",")}</p></form>
    }
    ${pageOf("<List/>")}`);
  await page.goto(url);
  await page.locator("input").pressSequentially("tea\njam\nry");
  release();
  await expect(page.locator("p")).toHaveText("tea,jam");
  await expect(page.locator("input")).toHaveValue("ry");
});
