import { field } from "../values/access.ts";
import { builtinError, ErrorValue, type Value } from "../values/value.ts";
import type { Context } from "./context.ts";
import { mustBeSeen } from "./unseen-errors.ts";

/**
 * Called with the result of an `http` call whose status the program never reads. `work` is given for a request that was
 * to change something, and then cannot succeed until it has looked at the error.
 */
export function refusalAsError(answer: Value, callee: string, work?: Context): Value {
  const status = answer instanceof ErrorValue ? 0 : (field(answer, "status") as number);
  if (status < 400) return answer;
  const error = builtinError(`\`${callee}\` was answered with ${status}, and nothing reads its \`ok\` or \`status\``);
  return work ? mustBeSeen(work, error) : error;
}
