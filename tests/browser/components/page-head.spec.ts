import { expect, pageOf, test } from "./fixtures.ts";

test("page_head follows state, and the inner component's tags go with it", async ({ page, open }) => {
  const url = await open(`
    component Dialog() {
      page_head({ title: "Dialog", image: "/dialog.png" })
      <dialog/>
    }
    component Inbox() {
      state unread = 2
      state is_open = false
      page_head({ title: \`Inbox (\${unread})\` })
      <div><button #read onclick={() => unread -= 1}/><button #open onclick={() => is_open = !is_open}/>{is_open && <Dialog/>}</div>
    }
    ${pageOf("<Inbox/>")}`);
  const image = page.locator('meta[property="og:image"]');
  await page.click("#read");
  await expect(page).toHaveTitle("Inbox (1)");
  await page.click("#open");
  await page.click("#read");
  await expect(image).toHaveAttribute("content", `${url}/dialog.png`);
  await expect(page).toHaveTitle("Dialog");
  await page.click("#open");
  await expect(page).toHaveTitle("Inbox (0)");
  await expect(image).toHaveCount(0);
  await expect(page.locator('meta[property="og:title"]')).toHaveAttribute("content", "Inbox (0)");
});

test("navigate can replace the history's entry and keep the scroll position", async ({ page, open }) => {
  await open(`
    component Tabs() = <div style={{ paddingTop: 3000 }}>
      <button onclick={() => navigate("/?tab=b", { replace: true, scroll: false })}>{url().query.tab ?? "a"}</button>
    </div>
    ${pageOf("<Tabs/>")}`);
  const entries = await page.evaluate("history.length");
  await page.click("button");
  await expect(page.locator("button")).toHaveText("b");
  expect(await page.evaluate("[history.length, scrollY > 1000, location.search]")).toEqual([entries, true, "?tab=b"]);
});
