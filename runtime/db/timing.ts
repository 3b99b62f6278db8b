import type { Context } from "../context/context.ts";
import type { Metric } from "../context/metrics.ts";
import type { Eventually } from "../values/value.ts";

const STATEMENTS: Metric = {
  name: "quillo_sql_duration_seconds",
  help: "Time that a statement of the program took, with its wait for a connection or a lock.",
  labels: ["verb", "outcome"],
};

const VERBS = ["select", "insert", "update", "delete", "with"];

/** Runs a statement, and measures it for `--metrics`. */
export function timed<T>({ program: { host } }: Context, verb: string, run: () => Eventually<T>): Eventually<T> {
  const start = host.monotonic();
  const record = (outcome: string) =>
    host.metrics?.time(STATEMENTS, [VERBS.includes(verb) ? verb : "other", outcome], host.monotonic() - start);
  try {
    const result = run();
    if (!(result instanceof Promise)) record("ok");
    else {
      result.then(
        () => record("ok"),
        () => record("error"),
      );
    }
    return result;
  } catch (thrown) {
    record("error");
    throw thrown;
  }
}
