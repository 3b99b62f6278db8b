import type { Context } from "../../context/context.ts";
import { andThen } from "../../context/waiting.ts";
import { build } from "../../values/build.ts";
import { fail } from "../../values/failure.ts";
import { FormNode, hasNumberWithComma, WITHOUT_COMMA } from "../../values/form-fields.ts";
import { mapFrom } from "../../values/map.ts";
import { declaredTypeOf, Mismatch } from "../../values/types.ts";
import type { Eventually, Fn, Value, ValueMap } from "../../values/value.ts";

/** A person who typed "two" is not helped by "must be int, not a str". */
const FOR_PEOPLE: readonly [RegExp, string][] = [
  [/^must be int(?: \| null)?, /, "must be a whole number"],
  [/^must be (?:dec|float|num)(?: \| null)?, /, "must be a number"],
  [/^must be date(?: \| null)?, /, "must be a date, such as 2027-01-31"],
];

function messageFor({ problem, isOwnMessage }: Mismatch, sent: Value | undefined): string {
  const plain = isOwnMessage ? undefined : FOR_PEOPLE.find(([technical]) => technical.test(problem))?.[1];
  if (plain === undefined) return isOwnMessage ? problem : problem.replace(/, not a str$/, "");
  return typeof sent === "string" && sent.trim() === ""
    ? "is missing"
    : plain + (hasNumberWithComma(sent) ? WITHOUT_COMMA : "");
}

/** `request.form` holds only the last value of a repeated name, such as a group of checkboxes. The request has them all. */
function repeatsIn({ request }: Context, name: string, last: Value): readonly Value[] {
  const sent = (["form", "query", "files"] as const).map((part) => request?.all(part, name) ?? []);
  return sent.find((values) => values.includes(last)) ?? [last];
}

export function validate(ctx: Context, builder: Fn, data: ValueMap | null): Eventually<Value> {
  const type =
    declaredTypeOf(builder) ?? fail("give it the name of a record type, as in `validate(Order, request.form)`");
  const form = new FormNode("", (name, last) => repeatsIn(ctx, name, last));
  return andThen(build(ctx, type, form.holding(data ?? {}).convert(type) ?? null, { findsAll: true }), (built) => {
    if (!(built instanceof Mismatch)) return { value: built, errors: {} };
    const errors = new Map<string, Value>();
    for (const mismatch of [built, ...built.others]) {
      const { name, sent } = form.at(mismatch.steps);
      if (!errors.has(name)) errors.set(name, messageFor(mismatch, sent));
    }
    return { value: null, errors: mapFrom(errors) };
  });
}
