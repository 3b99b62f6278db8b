import { AggregatorRegistry, Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Metric, Metrics, Reading } from "../../context/metrics.ts";
import type { Eventually } from "../../values/value.ts";
import { droppedLines } from "./output.ts";

const BUCKET_SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

/** One process's figures, as JSON. */
export type Snapshot = Awaited<ReturnType<Registry["getMetricsAsJSON"]>>;

const optionsOf = ({ name, help, labels }: Metric, registry: Registry) => ({
  name,
  help,
  labelNames: [...labels],
  registers: [registry],
});

/** The figures of `--metrics`. They outlast a reload. */
export class PrometheusMetrics implements Metrics {
  /** Set under `--instances`: gives the snapshots of the other processes. */
  askOthers: (() => Promise<Snapshot[]>) | null = null;
  private readonly own = new Registry();
  private readonly gauges = new Map<string, [Metric, () => Eventually<readonly Reading[]>]>();

  /** `instance` labels this process's figures, so that its restart resets no other's counters. */
  constructor(private readonly instance: number | null) {
    collectDefaultMetrics({ register: this.own });
    const help = "Lines that were dropped because the log's reader or disk took no more.";
    new Counter({
      ...optionsOf({ name: "quillo_log_dropped_lines_total", help, labels: [] }, this.own),
      collect() {
        this.reset();
        this.inc(droppedLines());
      },
    });
  }

  time(metric: Metric, labels: readonly string[], ms: number): void {
    const histogram =
      (this.own.getSingleMetric(metric.name) as Histogram) ??
      new Histogram({ ...optionsOf(metric, this.own), buckets: BUCKET_SECONDS });
    histogram.labels(...labels).observe(ms / 1000);
  }

  gauge(metric: Metric, read: () => Eventually<readonly Reading[]>): void {
    this.gauges.set(metric.name, [metric, read]);
  }

  async snapshot(): Promise<Snapshot> {
    const labelled = this.instance === null ? {} : { process: this.instance };
    return (await this.own.getMetricsAsJSON()).map((metric) => ({
      ...metric,
      values: metric.values.map((value) => ({ ...value, labels: { ...value.labels, ...labelled } })),
    }));
  }

  async report(): Promise<string> {
    const [own, shared, others] = await Promise.all([this.snapshot(), this.readGauges(), this.askOthers?.() ?? []]);
    return AggregatorRegistry.aggregate([own, shared, ...others]).metrics();
  }

  /** A gauge that cannot be read is left out: the other figures matter most when the database is down. */
  private async readGauges(): Promise<Snapshot> {
    const registry = new Registry();
    const reads = [...this.gauges.values()].map(async ([metric, read]) => {
      const readings = await read();
      const gauge = new Gauge(optionsOf(metric, registry));
      for (const [labels, value] of readings) gauge.labels(...labels).set(value);
    });
    await Promise.allSettled(reads);
    return registry.getMetricsAsJSON();
  }
}
