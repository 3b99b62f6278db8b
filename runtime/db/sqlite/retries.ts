import type { Host } from "../../context/host.ts";
import { pause } from "../../context/timers.ts";
import { recovering } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";
import { WAIT_LIMIT_MS } from "../driver.ts";
import { isBusy, translated } from "./errors.ts";

const LONGEST_PAUSE_MS = 16;

/** Tries again, after growing pauses, while another process holds the lock. It throws the host's errors translated. */
export function retried<T>(host: Host, attempt: () => Eventually<T>, deadline?: number, pauseMs = 1): Eventually<T> {
  return recovering(attempt, (thrown) => {
    const error = translated(thrown);
    const end = deadline ?? host.monotonic() + WAIT_LIMIT_MS;
    if (!isBusy(error) || host.monotonic() >= end) throw error;
    const again = () => retried(host, attempt, end, Math.min(2 * pauseMs, LONGEST_PAUSE_MS));
    return pause(host, pauseMs * (0.5 + host.random())).then(again);
  });
}
