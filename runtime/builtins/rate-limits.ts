import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

const code = () => import("../web/protection/rate-limits.ts");

const key = { type: "str", about: "What is counted, such as an action and an address" };

export const RATE_LIMITS = group("Rate limits", [
  {
    name: "rate_limit",
    parameters: {
      key,
      limit: { type: "int", about: "The most calls that pass in one window" },
      window: { type: "int | str", about: 'Seconds, or a duration such as `"15m"`' },
      options: optionalMap("How the call is counted", {
        cost: {
          type: "int",
          range: [0, Number.MAX_SAFE_INTEGER],
          about: "What this call counts as. 0 counts nothing, and asks whether one more call would pass",
          default: "`1`",
        },
        reply: {
          type: "bool",
          about: "Ends a request that is over the limit with 429 and `retry-after`",
          default: "`false`",
        },
        store: {
          type: '"memory" | "db"',
          about: 'With `"db"`, counts are in the system database, are shared by all servers and last through a restart',
          default: '`"db"` with `--instances` or the db session store, or else `"memory"`',
        },
      }),
    },
    result: "bool",
    givesVerdict: true,
    summary: "Counts a call under a key, and tells whether the key is still within its limit.",
    waits: "always",
    changes: "always",
    isRepeatable: true,
    where: "server",
    load: async () => (await code()).rateLimit,
  },
  {
    name: "rate_limit_reset",
    parameters: { key },
    result: "null",
    summary: "Forgets the calls that `rate_limit` has counted under a key.",
    waits: "always",
    changes: "always",
    isRepeatable: true,
    where: "server",
    load: async () => (await code()).rateLimitReset,
  },
]);
