import type { Question } from "../../context/tool-call.ts";
import { Failure, Signal } from "../../values/failure.ts";

// The ways in which the door stops a tool. They are signals, so that no `??` can catch one.

/** The person has to answer before the tool can go on. */
export class Asking extends Signal {
  constructor(
    readonly question: Question,
    readonly fingerprint: string,
  ) {
    super();
  }
}

/** The call ends, and the model is told why. */
export class Ended extends Signal {
  constructor(readonly text: string) {
    super();
  }
}

/** The program broke a rule about questions. Only the log is told which. */
export class Refused extends Signal {
  readonly failure: Failure;

  constructor({ kind, site }: Question, problem: string) {
    super();
    this.failure = new Failure(`\`${kind}\`: ${problem}`, false);
    this.failure.place = site;
  }
}

export class Cancelled extends Signal {}

export type Halt = Asking | Ended | Refused | Cancelled;
