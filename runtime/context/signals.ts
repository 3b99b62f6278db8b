import { Signal } from "../values/failure.ts";
import type { Value } from "../values/value.ts";

/** `reply STATUS [body]`. */
export class Reply extends Signal {
  constructor(
    readonly status: number,
    /** Undefined when none was written. */
    readonly body: Value | undefined,
  ) {
    super();
  }
}

export class Exit extends Signal {
  constructor(readonly status: number) {
    super();
  }
}
