import type { Question } from "../../context/tool-call.ts";
import { Failure, type Place, Signal } from "../../values/failure.ts";

// The ways in which the MCP endpoint stops a running function. They are signals, so that the program cannot catch one.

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

/** The program broke a rule, such as by asking after a change. Only the log is told which. */
export class Refused extends Signal {
  readonly failure: Failure;

  constructor(problem: string, place: Place | null) {
    super();
    this.failure = new Failure(problem, false);
    this.failure.place = place;
  }
}

export class Cancelled extends Signal {}

export type Halt = Asking | Ended | Refused | Cancelled;
