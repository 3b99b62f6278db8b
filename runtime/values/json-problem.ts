/** Why JSON could not be read or written. `kind`: a function or a response has no JSON form. */
export class JsonProblem {
  constructor(
    readonly reason: "syntax" | "kind" | "depth" | "size",
    readonly message: string,
  ) {}
}

export const nestedTooDeep = (maxDepth: number): JsonProblem =>
  new JsonProblem("depth", `the JSON is nested over ${maxDepth} levels deep`);

/** For work that gives up by throwing its problem. */
export function orProblem<T>(work: () => T): T | JsonProblem {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof JsonProblem) return thrown;
    throw thrown;
  }
}
