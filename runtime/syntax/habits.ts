const FAILURES = "return `err(...)`, pass it on with `?`, and replace it with `??`";
const MAKING_PUBLIC = "remove it, since names are public unless marked `private`";
const LEAVING_LOOPS =
  "use `find`, `any` or `filter`, put the loop in a function and `return`, or test a flag in `while`";

/** Keywords of other languages, and what Quillo writes instead. A program may use most of them as names. */
export const FOREIGN_WORDS: ReadonlyMap<string, string> = new Map([
  ["const", "write `let`"],
  ["var", "write `let`"],
  ["function", "write `fn name(a) { ... }`, or `(a) => ...` for a lambda"],
  ["def", "write `fn name(a) { ... }`"],
  ["func", "write `fn name(a) { ... }`"],
  ["async", "remove it, since any function may wait"],
  ["await", "remove it, since a call waits by itself"],
  ["export", MAKING_PUBLIC],
  ["pub", MAKING_PUBLIC],
  ["class", "declare a record, `type Box = { ... }`, and functions that take it"],
  ["interface", "write `type Box = { ... }`"],
  ["new", "call the type itself, as in `Box({ ... })`"],
  ["typeof", "write `type_of(x)`"],
  ["throw", FAILURES],
  ["try", FAILURES],
  ["catch", FAILURES],
  ["switch", "write `match x { 1 => ..., _ => ... }`"],
  ["elif", "write `else if`"],
  ["break", LEAVING_LOOPS],
  ["continue", "put the rest of the round in an `if`, or `filter` the list first"],
  ["undefined", "write `null`"],
  ["None", "write `null`"],
  ["True", "write `true`"],
  ["False", "write `false`"],
  ["nil", "write `null`"],
  ["and", "write `&&`"],
  ["or", "write `||`"],
  ["not", "write `!`"],
  ["then", "write `if test { ... } else { ... }`, or `test ? a : b`"],
]);

export const FOREIGN_OPERATORS: ReadonlyMap<string, string> = new Map([
  ["++", "write `x += 1`"],
  ["--", "write `x -= 1`"],
  ["**", "write `pow(a, b)`"],
  ["*=", "write `x = x * y`"],
  ["/=", "write `x = x / y`"],
  ["%=", "write `x = x % y`"],
  ["===", "write `==`, which never converts"],
  ["!==", "write `!=`, which never converts"],
  ["|>", "a pipe is `|`"],
]);
