import type { Call } from "../syntax/tree.ts";
import { noteComparison } from "../text-values.ts";
import { CHOOSERS } from "./choices.ts";
import { asKey, asText, merged, plain } from "./conversions.ts";
import { exactSql, type Rounding } from "./dec-sql.ts";
import { passedOn } from "./rows.ts";
import { type Edit, edited, type Scope } from "./scope.ts";
import { ANY_NUMBER, INT, isDec, type Typed, UNKNOWN } from "./types.ts";

const LAST_WRITE_FUNCTIONS = ["last_insert_rowid", "changes"];
const TAKE_TEXT = /^(concat(_ws)?|group_concat|string_agg|length|substr(ing)?|replace|instr|[lr]?trim|lower|upper)$/;
const GIVE_INTS = /^(count|length|instr|row_number|(dense_)?rank)$/;
const GIVE_NUMBERS =
  /^(sum|total|avg|abs|round|trunc|floor|ceil(ing)?|mod|sign|sqrt|pow(er)?|julianday|unixepoch|json_array_length|ntile)$/;
const COMPARE_ARGUMENTS = /^(min|max|nullif)$/;

function rewriteDecCall({ decs }: Scope, name: string, args: readonly Typed[], write: Write): Typed | null {
  const [value, second] = args;
  const aggregate = (other: string, argument: string) => write([argument], other);
  switch (name) {
    case "sum":
      return decs.sum(value, aggregate);
    case "total": {
      const { type, values } = merged(decs, [decs.sum(value, aggregate), { sql: "0", type: INT }]);
      return passedOn(`coalesce(${values.map(({ sql }) => sql)})`, type);
    }
    case "avg": {
      const count = { sql: aggregate("count", asKey(decs, value).sql), type: INT };
      return decs.arithmetic("/", decs.sum(value, aggregate), count);
    }
    case "abs":
      return decs.signed("abs", value);
    case "mod":
      return decs.arithmetic("%", value, second);
    case "round":
    case "trunc":
    case "floor":
    case "ceil":
    case "ceiling":
      return decs.rounded(name.replace("ceiling", "ceil") as Rounding, value, second ? plain(decs, second) : "0");
    default:
      return null;
  }
}

type Write = (args: readonly string[], name?: string) => string;

/** `clauses` are the edits to its `filter`, `order by` and `over`. */
export function rewriteCall(scope: Scope, call: Call, args: readonly Typed[], clauses: readonly Edit[]): Typed {
  const { decs } = scope;
  const { name } = call;
  const write: Write = (sqls, otherName) => {
    const renaming: Edit[] = otherName === undefined ? [] : [[call.nameSpan, otherName]];
    return edited(scope, call, [...renaming, ...call.args.map((arg, index): Edit => [arg, sqls[index]]), ...clauses]);
  };

  // Other requests write on the same connection, so the driver binds this request's own last rowid and count of
  // changes, after the statement's values.
  const lastWriteIndex = LAST_WRITE_FUNCTIONS.indexOf(name);
  if (lastWriteIndex >= 0 && decs === exactSql) {
    return { sql: `coalesce(?${scope.placeholders.length + lastWriteIndex + 1}, ${name}())`, type: INT };
  }

  const mayBeResult = CHOOSERS.get(name);
  if (mayBeResult) {
    if (COMPARE_ARGUMENTS.test(name)) noteComparison(scope, name, call.args, args);
    const candidates = args.filter((_, index) => mayBeResult(index, args.length));
    const { type, values } = merged(decs, candidates);
    const sqls = args.map((arg) => values[candidates.indexOf(arg)]?.sql ?? plain(decs, arg));
    return passedOn(write(sqls), type);
  }

  const onDec = args.length > 0 && isDec(args[0].type) ? rewriteDecCall(scope, name, args, write) : null;
  if (onDec) return onDec;
  const convert = (arg: Typed) =>
    name === "count" ? asKey(decs, arg).sql : TAKE_TEXT.test(name) ? asText(decs, arg) : plain(decs, arg);
  const keepsType = (name === "sum" || name === "abs") && ["int", "float"].includes(args[0].type.kind);
  const givenType = GIVE_INTS.test(name) ? INT : GIVE_NUMBERS.test(name) ? ANY_NUMBER : UNKNOWN;
  return { sql: write(args.map(convert)), type: keepsType ? args[0].type : givenType };
}
