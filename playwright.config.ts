import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/support/chromium.ts";

export default defineConfig({
  testDir: "tests/browser",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  // A test that passes only on its second try is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  workers: 1,
  reporter: "list",
  use: { launchOptions: launchOptions() },
  projects: [
    { name: "runtime", testIgnore: "**/tests/browser/site/**" },
    // These start `npm start` through a fixture, so the other project never waits for the site to be built.
    { name: "site", testDir: "tests/browser/site" },
  ],
});
