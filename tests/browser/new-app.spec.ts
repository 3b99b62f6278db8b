import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, test } from "@playwright/test";
import { programFolder, quillo, serve } from "../support/quillo.ts";

test("the app that `quillo new` makes serves a person and their AI client", async ({ page }) => {
  const parent = programFolder({});
  quillo(parent, "new", "app");
  const server = await serve(join(parent, "app"));
  try {
    await page.goto(server.url);
    await page.getByLabel("Name").fill("Ada");
    await page.getByLabel("Password").fill("correct horse");
    await page.getByRole("button", { name: "Create an account" }).click();

    await page.getByRole("link", { name: "AI clients" }).click();
    await page.getByLabel("Client").fill("laptop");
    await page.getByRole("button", { name: "Make a token" }).click();
    const [, address, authorization] = /(http:\S+) --header "Authorization: (.+)"/.exec(
      await page.locator("pre").innerText(),
    );
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(address), { requestInit: { headers: { authorization } } }),
    );

    await page.getByRole("link", { name: "Tasks" }).click();
    await page.getByLabel("New task").fill("Water the ferns");
    await page.getByRole("button", { name: "Add" }).click();
    await expect(page.getByLabel("New task")).toHaveValue("");
    await page.getByLabel("Water the ferns").click();
    await expect(page.locator(".done")).toHaveText("Water the ferns");
    await expect(page.getByLabel("Water the ferns")).toBeChecked();

    await client.callTool({ name: "add_task", arguments: { title: "Return the ladder" } });
    await expect(page.getByRole("listitem")).toHaveText(["Water the ferns", "Return the ladder"]);
    await client.close();
  } finally {
    await server.stop();
  }
});
