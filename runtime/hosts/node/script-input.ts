import type { ScriptInput } from "../../context/host-input.ts";
import { fail } from "../../values/failure.ts";

/** The longest text that one call gives, in UTF-16 units. */
const MAX_LENGTH = 100_000_000;

/** Reads a stream as UTF-8, and no further than it is asked to, so that a script can answer each line of a pipe. */
export function scriptInput(open: () => Promise<AsyncIterable<Uint8Array>>): ScriptInput {
  const decoder = new TextDecoder();
  let chunks: AsyncIterator<Uint8Array> | undefined;
  let unread = "";
  let hasEnded = false;

  /** The text up to and with the next line feed if `isLine`, and otherwise to the end. */
  async function take(isLine: boolean): Promise<string> {
    let taken = "";
    for (;;) {
      const end = (isLine && unread.indexOf("\n") + 1) || 0;
      taken += end ? unread.slice(0, end) : unread;
      unread = end ? unread.slice(end) : "";
      if (taken.length > MAX_LENGTH) fail(`${isLine ? "a line" : "the input"} has over 100,000,000 characters`);
      if (end || hasEnded) return taken;
      chunks ??= (await open())[Symbol.asyncIterator]();
      const { value, done = false } = await chunks.next();
      hasEnded = done;
      unread = decoder.decode(value, { stream: !done });
    }
  }

  // Calls from `parallel` take turns, so that each gets whole lines.
  let latest: Promise<unknown> = Promise.resolve();
  function inTurn(isLine: boolean): Promise<string> {
    const text = latest.then(() => take(isLine));
    latest = text.catch(() => {});
    return text;
  }

  return {
    readAll: () => inTurn(false),
    readLine: () => inTurn(true).then((line) => (line === "" ? null : line.replace(/\r?\n$/, ""))),
  };
}
