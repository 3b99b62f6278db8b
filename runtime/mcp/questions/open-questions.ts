import type { Value } from "../../values/value.ts";
import type { Exchange, ExpectedAnswer } from "../exchange.ts";
import { QUESTION_LIFETIME_MS } from "./states.ts";

type Delivery = Awaited<ExpectedAnswer["delivery"]>;

/** The questions that this process is waiting on. */
export class OpenQuestions {
  private readonly waiting = new Map<string, (delivery: Delivery) => void>();
  private closed = false;

  wait(exchange: Exchange, id: string): Promise<Delivery> {
    if (this.closed || exchange.cancelled) return Promise.resolve(null);
    return new Promise((resolve) => {
      const end = (delivery: Delivery) => {
        stopTimer();
        this.waiting.delete(id);
        exchange.onCancel = null;
        resolve(delivery);
      };
      const stopTimer = exchange.ctx.program.host.setTimer(QUESTION_LIFETIME_MS, () => end(null));
      exchange.onCancel = () => end(null);
      this.waiting.set(id, end);
    });
  }

  /** False if no question here has that id. */
  answer(id: string, response: Value): boolean {
    const end = this.waiting.get(id);
    end?.({ response });
    return end !== undefined;
  }

  close(): void {
    this.closed = true;
    for (const end of this.waiting.values()) end(null);
  }
}
