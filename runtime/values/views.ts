import { fail } from "./failure.ts";
import { entryOf, keysOf } from "./map.ts";
import { describeKind, type Fn, type Html, type Value, type ValueMap } from "./value.ts";

/** When a tag leaves it out, a parameter is missing, is null, or takes its default. */
export type ViewParameter = readonly [name: string, whenOmitted: "missing" | "null" | "default"];

/** The arguments for a capitalised tag. `spread` holds what its `{...m}` attributes gave. */
export function viewArguments(
  view: string,
  parameters: readonly ViewParameter[],
  written: ValueMap,
  spread: ValueMap,
  children: Html | null,
): (Value | undefined)[] {
  const declares = (name: string) => parameters.some(([other]) => other === name);
  const unknown = keysOf(written).find((name) => name !== "key" && !declares(name));
  if (unknown !== undefined) fail(`\`${view}\` has no parameter for the attribute \`${unknown}\``);
  if (children !== null && !declares("children")) fail(`\`${view}\` takes no body: it has no \`children\` parameter`);
  return parameters.map(([name, whenOmitted]) => {
    if (name === "children" && children !== null) return children;
    const given = entryOf(written, name);
    const value = given === undefined ? entryOf(spread, name) : given;
    if (value !== undefined || whenOmitted === "default") return value;
    return whenOmitted === "null" ? null : fail(`\`${view}\` needs the attribute \`${name}\``);
  });
}

/** Function values carry their parameters only in a program where some tag names a variable. */
export function parametersOf(view: string, value: Value): readonly ViewParameter[] {
  const parameters = typeof value === "function" && (value as Fn & { parameters?: ViewParameter[] }).parameters;
  return parameters || fail(`\`${view}\` is ${describeKind(value)}, not a view`);
}
