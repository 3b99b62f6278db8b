import { expect, framed, openShared, press, test } from "./fixtures.ts";

test("a script can set the location or confirm a form, and only Reload sends a form again", async ({ page }) => {
  await openShared(
    page,
    `let sent = 0
route GET / = <button onclick="location.href = '/shop/two?n=2'">On</button>
route GET /shop/two = <script>{raw("location.replace('form' + '?from=script')")}</script>
route GET /shop/form = <form method="post" onsubmit="return confirm('Sure?')"><button>Send</button></form>
route POST /shop/form { sent += 1; <main><h1>Sent {sent}</h1><button onclick="location.reload()">Again</button></main> }`,
  );
  await press(page, "Run");
  await framed(page).getByRole("button", { name: "On" }).click();
  await expect(page.getByLabel("Address")).toHaveValue("/shop/form?from=script");
  await expect(page.getByRole("log", { includeHidden: true })).toContainText("GET /shop/two?n=2 -> 200");

  for (const answer of ["dismiss", "accept"] as const) {
    page.once("dialog", (dialog) => dialog[answer]());
    await framed(page).getByRole("button", { name: "Send" }).click();
  }
  const heading = framed(page).getByRole("heading");
  await expect(heading).toHaveText("Sent 1");
  await press(page, "Reload");
  await expect(heading).toHaveText("Sent 2");
  await framed(page).getByRole("button", { name: "Again" }).click();
  await expect(heading).toHaveText("Sent 3");
  await press(page, "Back");
  await expect(framed(page).getByRole("button", { name: "Send" })).toBeVisible();
  await press(page, "Forward");
  await expect(page.locator(".screen")).toContainText("Reload sends the form again");
});

test("an endless loop in a component is stopped with a message, and the page can be reloaded", async ({ page }) => {
  await openShared(
    page,
    `component Spin() {
  state turns = 0
  <main>
    <button onclick={() => { turns += 1 }}>Turns: {turns}</button>
    <button onclick={() => { while turns >= 0 { } }}>Spin</button>
  </main>
}
route GET / = <Spin/>`,
  );
  await press(page, "Run");
  // Playwright's own click would wait for ever on a frame that is taken away before the click ends.
  const spin = framed(page).getByRole("button", { name: "Spin" });
  await spin.evaluate((button: HTMLElement) => void setTimeout(() => button.click(), 100));
  await expect(page.locator(".screen")).toContainText(/^line 5: .* endless loop in a component/);
  await expect(page.locator(".cm-lintRange-error").first()).toBeVisible();
  await press(page, "Reload");
  await framed(page).getByRole("button", { name: "Turns: 0" }).click();
  await expect(framed(page).getByRole("button", { name: "Turns: 1" })).toBeVisible();
});
