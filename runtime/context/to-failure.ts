import { Failure } from "../values/failure.ts";

export const tooDeep = (): Failure => new Failure("calls are nested too deep: is there a recursion with no end?");

/** Whatever was thrown, other than a Signal, as a failure that can be reported in the program's terms. */
export function toFailure(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  // Each engine has its own words for these. No regular expression: compiling one on a full stack aborts V8.
  const mentions = (...phrases: string[]) => phrases.some((phrase) => message.includes(phrase));
  if (mentions("call stack", "stack overflow", "too much recursion")) return tooDeep();
  if (mentions("string length", "array length", "too long", "too big", "too large", "maximum size")) {
    return new Failure("a value grew too large to hold");
  }
  if (thrown === null || mentions("out of memory")) return new Failure("out of memory", false);
  return new Failure(`a fault in Quillo itself: ${message}`, false);
}
