import { readingOptions } from "../values/options.ts";
import { type Builtin, type BuiltinCode, parametersOf } from "./declare.ts";

function withDeclaredOptions(builtin: Builtin, code: BuiltinCode): BuiltinCode {
  const rules = parametersOf(builtin).map(({ options }) => options ?? null);
  return rules.some(Boolean) ? readingOptions(code, rules) : code;
}

/** What emitted code is given for a builtin: its function or its value, or a promise of a function that must be loaded. */
export function codeOf(builtin: Builtin) {
  if ("constant" in builtin) return builtin.constant;
  if ("run" in builtin) return withDeclaredOptions(builtin, builtin.run);
  return builtin.load().then((code) => withDeclaredOptions(builtin, code));
}
