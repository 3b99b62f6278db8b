import type { FromPage, Pulse } from "./messages.ts";

const PING_MS = 1000;
const MOST_UNANSWERED = 5;

export const STUCK = `The page ran for over ${(MOST_UNANSWERED * PING_MS) / 1000} s without a pause, and was stopped. \
Look for an endless loop in a component or a script.`;

/** Calls `onStuck` if the frame's page stops answering. It counts pings, not time, so a sleeping tab is not stuck. */
export function watchForLoops(frame: HTMLIFrameElement, onStuck: () => void) {
  let port: MessagePort | undefined;
  let unanswered = 0;
  let waitsForReader = false;

  function receive({ source, data, ports }: MessageEvent<FromPage | null>) {
    if (source === null || source !== frame.contentWindow || data?.type !== "pulse" || !ports[0]) return;
    port = ports[0];
    port.onmessage = ({ data: pulse }: MessageEvent<Pulse>) => {
      unanswered = 0;
      waitsForReader = pulse === "waits for the reader";
    };
  }

  addEventListener("message", receive);
  const timer = setInterval(() => {
    port?.postMessage(null);
    if (frame.isConnected && (waitsForReader || ++unanswered <= MOST_UNANSWERED)) return;
    clearInterval(timer);
    removeEventListener("message", receive);
    port?.close();
    if (frame.isConnected) onStuck();
  }, PING_MS);
}
