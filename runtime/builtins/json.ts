import { isTruthy } from "../values/errors.ts";
import { parseJson } from "../values/json-parse.ts";
import { JsonProblem } from "../values/json-problem.ts";
import { writeJson } from "../values/json-write.ts";
import { builtinError, type Value } from "../values/value.ts";
import { group } from "./declare.ts";

const orError = (result: Value | JsonProblem) =>
  result instanceof JsonProblem ? builtinError(result.message) : result;

export const JSON_BUILTINS = group("JSON", [
  {
    name: "json.parse",
    parameters: { text: { type: "str", about: "One JSON value" } },
    result: "any | error(str)",
    summary: "Reads JSON text into a value, or gives an error that says where it is wrong.",
    pure: true,
    run: (_, text: string) => orError(parseJson(text)),
  },
  {
    name: "json.stringify",
    givesJson: true,
    parameters: {
      value: { type: "any", about: "What to write" },
      pretty: { type: "any", about: "If truthy, each entry gets its own indented line", default: "`false`" },
    },
    result: "str | error(str)",
    summary: "Writes a value as JSON, compact or indented.",
    pure: true,
    run: (ctx, value: Value, pretty: Value = null) =>
      orError(writeJson(value, { mask: ctx.mask, pretty: isTruthy(pretty) })),
  },
]);
