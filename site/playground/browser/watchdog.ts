import { MAIN_FILE } from "#sandbox";
import type { FromPage, Pulse } from "./messages.ts";

const PING_MS = 1000;
/** It outlasts the page's own guard, which ends a component's loop after 5 s and knows the line. */
const MOST_UNANSWERED = 7;

const STUCK = `The page ran for over 5 s without a pause, and was stopped. \
Look for an endless loop in a component or a script.`;

/** Calls `onStuck` if the frame's page loops or stops answering. It counts pings, not time, so a sleeping tab is not stuck. */
export function watchForLoops(frame: HTMLIFrameElement, onStuck: (problem: string) => void) {
  let port: MessagePort | undefined;
  let unanswered = 0;
  let waitsForReader = false;

  function receive({ source, data, ports }: MessageEvent<FromPage | null>) {
    if (source === null || source !== frame.contentWindow || data?.type !== "pulse" || !ports[0]) return;
    port = ports[0];
    port.onmessage = ({ data: pulse }: MessageEvent<Pulse>) => {
      unanswered = 0;
      waitsForReader = pulse === "waits for the reader";
      if (typeof pulse !== "object" || !frame.isConnected) return;
      onStuck(`${pulse.file === MAIN_FILE ? "line " : `${pulse.file}:`}${pulse.line}: error: ${STUCK}`);
    };
  }

  addEventListener("message", receive);
  const timer = setInterval(() => {
    port?.postMessage(null);
    if (frame.isConnected && (waitsForReader || ++unanswered <= MOST_UNANSWERED)) return;
    clearInterval(timer);
    removeEventListener("message", receive);
    port?.close();
    if (frame.isConnected) onStuck(STUCK);
  }, PING_MS);
}
