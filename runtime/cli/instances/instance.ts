import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { Socket } from "node:net";
import { listenTo, PIPE_DESCRIPTOR, tell } from "./channel.ts";

/** An instance that is starting or busy may not answer. */
const ANSWER_MS = 1000;

/** One of the processes of `--instances`, as it talks to the supervisor and the others. */
export class Instance {
  private readonly pipe = new Socket({ fd: PIPE_DESCRIPTOR });
  private readonly events = new EventEmitter();
  /** The whole server is stopping. */
  readonly stopped = once(this.events, "stop");
  /** A newer process has taken this one's place. */
  readonly retired = once(this.events, "retire");

  constructor(private readonly count: number) {
    // The supervisor was killed, and whoever did that expects the port to be free.
    this.pipe.on("close", () => process.exit(1));
    listenTo(this.pipe, (message) =>
      typeof message === "string" ? this.events.emit(message) : this.events.emit(...message),
    );
  }

  sayReady(): void {
    tell(this.pipe, "ready");
  }

  /** Reaches every instance but this one. */
  send(topic: string, text: string): void {
    tell(this.pipe, [topic, text]);
  }

  listen(topic: string, hear: (text: string) => void): void {
    this.events.on(topic, hear);
  }

  /** Gives a function that collects what `answer` gives in each of the other instances. */
  share<T>(topic: string, answer: () => Promise<T>): () => Promise<T[]> {
    this.listen(topic, async (replyTo) => this.send(replyTo, JSON.stringify(await answer())));
    return () =>
      new Promise((resolve) => {
        const replyTo = randomUUID();
        const answers: T[] = [];
        const finish = () => {
          clearTimeout(timer);
          this.events.removeAllListeners(replyTo);
          resolve(answers);
        };
        const timer = setTimeout(finish, ANSWER_MS);
        this.listen(replyTo, (text) => answers.push(JSON.parse(text)) === this.count - 1 && finish());
        this.send(topic, replyTo);
      });
  }
}
