import { defineConfig } from "vitest/config";

// Apart from the other tests, because the suite needs Node 22 or later.
export default defineConfig({ test: { include: ["tests/mcp/conformance/suite.ts"], testTimeout: 600_000 } });
