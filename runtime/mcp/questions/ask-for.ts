import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import { declaredTypeOf } from "../../values/types.ts";
import type { Eventually, Fn, Value } from "../../values/value.ts";
import { formProblem, needsAnswer } from "./form-fields.ts";

/** The code of `ask_for`. */
export function askFor(ctx: Context, text: string, builder: Fn): Eventually<Value> {
  if (text.trim() === "") fail("the question is empty");
  const type =
    declaredTypeOf(builder) ?? fail('give it the name of a record type, as in `ask_for("Where to?", Address)`');
  const problem = formProblem(type);
  if (problem !== null) fail(problem);
  if (ctx.toolCall) return builder(ctx, ctx.toolCall.ask({ kind: "ask_for", site: ctx.site, text, type }));
  if (needsAnswer(type))
    fail(`outside a tool's call there is no one to ask, and \`${type.name}\` has fields with no default`);
  return builder(ctx, {});
}
