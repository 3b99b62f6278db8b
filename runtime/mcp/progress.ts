import type { Host } from "../context/host.ts";
import { repeat } from "../context/timers.ts";
import type { ProgressReport } from "../context/tool-call.ts";
import { notificationText, type RequestId } from "./json-rpc.ts";
import { type Revision, supports } from "./revisions.ts";

/** Clients give up on a request after 60 s without a notification. */
const HEARTBEAT_MS = 10_000;
/** After this many, a loop that reports every step is thinned out to one report in each `SPACING_MS`. */
const UNSPACED_REPORTS = 100;
const SPACING_MS = 100;

/** The `notifications/progress` of one request: what `progress()` reports, and a heartbeat in between. */
export class Progress {
  private latest: ProgressReport | null = null;
  private lastSentValue = Number.NEGATIVE_INFINITY;
  private lastSentAt = 0;
  private sentCount = 0;
  private cancelTimer: (() => void) | null = null;
  private isStopped = false;

  constructor(
    private readonly host: Host,
    private readonly token: RequestId,
    private readonly revision: Revision,
    private readonly send: (json: string) => void,
  ) {}

  report(report: ProgressReport): void {
    // A tool that runs again after a question repeats its earlier reports.
    if (this.isStopped || (this.latest !== null && report.done < this.latest.done)) return;
    this.latest = report;
    if (this.sentCount < UNSPACED_REPORTS || this.host.monotonic() - this.lastSentAt >= SPACING_MS) this.notify();
  }

  /** Repeats the latest report until `stop`. */
  startHeartbeat(): void {
    if (!this.isStopped) this.cancelTimer = repeat(this.host, HEARTBEAT_MS, () => this.notify());
  }

  stop(): void {
    this.isStopped = true;
    this.cancelTimer?.();
  }

  private notify(): void {
    const { done = 0, total = null, message = null } = this.latest ?? {};
    // The protocol requires a greater value each time, so a repeated one is raised by an amount too small to see.
    const last = this.lastSentValue;
    const progress = done > last ? done : last + Math.max(1e-6, Math.abs(last) * 1e-12);
    this.lastSentValue = progress;
    this.lastSentAt = this.host.monotonic();
    this.sentCount++;
    this.send(
      notificationText("notifications/progress", {
        progressToken: this.token,
        progress,
        ...(total !== null && { total }),
        ...(message !== null && supports(this.revision, "progressMessages") && { message }),
      }),
    );
  }
}
