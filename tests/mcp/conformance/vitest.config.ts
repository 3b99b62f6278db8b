import { defineConfig } from "vitest/config";

// Apart from the other tests, because on Node 20 it downloads Node 22.
export default defineConfig({ test: { include: ["tests/mcp/conformance/suite.ts"], testTimeout: 600_000 } });
