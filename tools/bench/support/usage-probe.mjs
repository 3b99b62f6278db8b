// Loaded into each server under test, to tell the benchmark what its whole process has used.

import { isMainThread } from "node:worker_threads";

if (isMainThread) {
  process.on("disconnect", () => process.exit());
  process.on("message", () => {
    const { user, system } = process.cpuUsage();
    process.send({ cpuMicros: user + system, rssBytes: process.memoryUsage.rss() });
  });
}
