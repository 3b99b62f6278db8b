import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { programFolder, serve } from "../support/quillo.ts";

const version = (heading: string) => `csp()\nroute GET / = <html><body><h1>{${heading}}</h1></body></html>`;

test("under --watch an open page follows each save, through a failure and back", async ({ page }) => {
  const folder = programFolder({ "main.qwe": version('"first"') });
  const server = await serve(folder, "--watch");
  const save = (heading: string) => writeFileSync(join(folder, "main.qwe"), version(heading));
  try {
    await page.goto(server.url);
    await expect(page.getByRole("heading")).toHaveText("first");
    save("1 / len(request.query)");
    await expect(page.locator("body")).toContainText("main.qwe:2: division by zero");
    save('"mended"');
    await expect(page.getByRole("heading")).toHaveText("mended");
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
});
