import type { Context } from "../context/context.ts";
import type { AnswerStream } from "../context/host-network.ts";
import { within } from "../context/timers.ts";
import { toFailure } from "../context/to-failure.ts";
import type { Bytes } from "../values/bytes.ts";
import type { StreamResponse } from "../web/responses/responses.ts";

type Chunk = string | Bytes;

/** The body of a stub's answer, chunk by chunk. The stub's `send` waits until its chunk has been read. */
export class StubbedStream implements AnswerStream {
  closed = false;
  private readonly unread: { chunk: Chunk; onRead(): void }[] = [];
  private ending: Error | "done" | null = null;
  private wake = () => {};

  constructor(
    private readonly ctx: Context,
    source: StreamResponse | Chunk,
  ) {
    const produce = async () =>
      typeof source === "string" || source instanceof Uint8Array ? this.write(source) : source.write(this, ctx);
    produce()
      .then(
        () => "done" as const,
        (thrown) => new Error(`the connection was cut (${toFailure(thrown).message})`),
      )
      .then((ending) => {
        this.ending = ending;
        this.wake();
      });
  }

  write(chunk: Chunk): Promise<void> {
    return new Promise((onRead) => {
      this.unread.push({ chunk, onRead });
      this.wake();
    });
  }

  async next(): Promise<Chunk | null> {
    while (this.unread.length === 0 && this.ending === null) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    const first = this.unread.shift();
    if (!first && this.ending instanceof Error) throw this.ending;
    first?.onRead();
    return first?.chunk ?? null;
  }

  async read(timeoutMs: number): Promise<string | null> {
    const { host } = this.ctx.program;
    const chunk = await within(host, timeoutMs, this.next(), () => {
      throw new Error("it timed out");
    });
    const text = chunk instanceof Uint8Array ? host.decodeText(chunk, "utf-8") : chunk;
    if (text === null || typeof text === "string") return text;
    throw new Error("it is not valid UTF-8 text");
  }

  close(): void {
    this.closed = true;
    for (const { onRead } of this.unread.splice(0)) onRead();
  }
}
