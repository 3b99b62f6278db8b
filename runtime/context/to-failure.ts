import { Failure } from "../values/failure.ts";

export const tooDeep = (): Failure => new Failure("calls are nested too deep: is there a recursion with no end?");

/** Whatever was thrown, other than a Signal, as a failure that can be reported in the program's terms. */
export function toFailure(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  // Each engine has its own words for these.
  if (/call stack|stack overflow|too much recursion/i.test(message)) return tooDeep();
  if (/(string|array) length|too (long|big|large)|maximum size/i.test(message)) {
    return new Failure("a value grew too large to hold");
  }
  if (thrown === null || /out of memory/i.test(message)) return new Failure("out of memory", false);
  return new Failure(`a fault in Quillo itself: ${message}`, false);
}
