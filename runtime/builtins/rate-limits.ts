import { group } from "./declare.ts";

const code = () => import("../web/protection/rate-limits.ts");

export const RATE_LIMITS = group("Protection", [
  {
    name: "rate_limit",
    signature: "(str, int, int | str, map | null=) -> bool",
    summary: "Counts a call under a key, and tells whether the key is still within its limit.",
    waits: "always",
    changes: "always",
    where: "server",
    load: async () => (await code()).rateLimit,
  },
  {
    name: "rate_limit_reset",
    signature: "(str) -> null",
    summary: "Forgets the calls that `rate_limit` has counted under a key.",
    waits: "always",
    changes: "always",
    where: "server",
    load: async () => (await code()).rateLimitReset,
  },
]);
