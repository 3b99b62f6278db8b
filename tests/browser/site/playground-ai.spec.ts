import type { Page } from "@playwright/test";
import { expect, framed, openShared, pane, press, test } from "./fixtures.ts";

const offer = (page: Page, name: string) => page.locator(".tool", { has: page.getByText(name, { exact: true }) });
const lastResult = (page: Page) => page.locator(".call").last().locator(".result");

test("the AI client follows the browser's user, and keeps its token and calls until the data goes", async ({
  page,
}) => {
  await openShared(
    page,
    `db.open("a.db")?
fn mcp me() = session().user ?? "nobody"
route GET / = <form method="post"><button>Sign in</button><a href="/token">Token</a></form>
route POST / { set_session({ user: "ines" }); redirect("/") }
route GET /token = mcp_token()`,
  );
  const call = async (user: string, calledAs: string) => {
    await expect(page.locator(".calling-as")).toContainText(calledAs);
    await press(page, "Call me");
    await expect(page.locator(".caller-name").last()).toContainText(calledAs);
    await expect(lastResult(page)).toHaveText(user);
  };
  await page.getByLabel("Keep the page in view").check();
  await press(page, "Run");
  await pane(page, "AI client");
  await call("nobody", "as no one");
  await framed(page).getByRole("button").click();
  await call("ines", "as ines, with the Browser pane's cookie");
  await framed(page).getByRole("link").click();
  await expect(page.getByLabel("Token", { exact: true })).toHaveValue(/^qmcp_/);
  await press(page, "Back");

  await press(page, "Stop");
  await press(page, "Run");
  await call("ines", "as ines, with a token");
  await expect(page.locator(".call")).toHaveCount(3);

  await press(page, "Reset data");
  await expect(page.locator(".call")).toHaveCount(0);
  await pane(page, "AI client");
  await call("nobody", "as no one");
  await page.getByLabel("Open a program").selectOption({ label: "A live poll, with a component" });
  await expect(page.locator(".call")).toHaveCount(0);
});

test("the AI client reads resources and prompts, and answers a question with several fields", async ({ page }) => {
  await openShared(
    page,
    `type Delivery = { house_number: int, day: date, speed: "slow" | "fast" = "slow", extras: list<"ice" | "bow">, gift: bool = false }
/// Asks for a \`Delivery\`.
fn mcp send() = ask_for("Where to?", Delivery)
fn mcp resource "shop://terms" terms() = "Due in 30 days."
fn mcp resource "shop://item/{name}{?size}" item(name: str, size: int = 1) = \`\${size} of \${name}\`
fn mcp share(n: int) = 6 / n
fn mcp prompt chase(id: int) = [\`Chase \${id + 1}.\`, { role: "assistant", content: "Dear customer," }]`,
  );
  await press(page, "Run");
  await pane(page, "AI client");
  await expect(page.locator(".about code")).toHaveText("Delivery");
  await press(page, "Call send");
  const question = page.getByRole("group", { name: "Where to?" });
  await expect(question.getByLabel("House number")).toBeFocused();
  await page.keyboard.type("4.5");
  await expect(question.locator(":invalid").first()).toHaveJSProperty("validationMessage", "Write a whole number.");
  await question.getByLabel("House number").fill("4");
  await question.getByLabel("Day").fill("2027-03-01");
  await question.getByLabel("bow").check();
  await question.getByLabel("Gift").check();
  await press(question, "Answer");
  const answer = { house_number: 4, day: "2027-03-01", speed: "slow", extras: ["bow"], gift: true };
  expect(JSON.parse(await lastResult(page).innerText())).toEqual(answer);

  for (const [name, fields, action, result] of [
    ["terms", {}, "Read terms", "Due in 30 days."],
    ["item", { name: "salt & pepper/é", size: "2" }, "Read item", "2 of salt & pepper/é"],
    ["chase", { id: "6" }, "Get chase", "user: Chase 7. assistant: Dear customer,"],
    ["share", { n: "0" }, "Call share", "internal error"],
  ] as const) {
    await offer(page, name).locator("summary").click();
    for (const [label, text] of Object.entries(fields)) await offer(page, name).getByLabel(label).fill(text);
    await press(page, action);
    await expect(lastResult(page)).toHaveText(result);
  }
  await expect(page.locator(".call").last()).toContainText("line 6: division by zero");
});
