import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    globalSetup: "tests/support/temporary-folder.ts",
    // Most tests wait for processes and databases, so no core needs to be left free.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Programs that run in the test process need the stack that the command gives them.
    execArgv: ["--stack-size=7000"],
  },
});
