import type { Eventually } from "../values/value.ts";

/** A figure of `--metrics`. Declare it as a constant beside the code that it measures. */
export interface Metric {
  /** As Prometheus names things: `quillo_jobs_total`, `quillo_job_duration_seconds`. */
  readonly name: string;
  readonly help: string;
  /** Each label must have few values, so none may be a visitor's text. */
  readonly labels: readonly string[];
}

export type Reading = readonly [labels: readonly string[], value: number];

/** Label values come in the order of the metric's `labels`. */
export interface Metrics {
  /** Adds a duration to a histogram, which also counts them. */
  time(metric: Metric, labels: readonly string[], ms: number): void;
  /** For what all processes share, such as a queue's length. Only the process that is scraped calls `read`. */
  gauge(metric: Metric, read: () => Eventually<readonly Reading[]>): void;
  /** All figures, in Prometheus's text format. */
  report(): Promise<string>;
}
