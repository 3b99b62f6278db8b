import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // Programs that run in the test process need the stack that the command gives them.
    execArgv: ["--stack-size=7000"],
  },
});
