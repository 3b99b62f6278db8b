import type { Builtin } from "../../builtins/declare.ts";
import { parseSignature, type Signature } from "../../syntax/signature.ts";

const parsed = new WeakMap<Builtin, Signature>();

export function signatureOf(builtin: Builtin): Signature {
  const signature = parsed.get(builtin) ?? parseSignature(builtin.signature);
  parsed.set(builtin, signature);
  return signature;
}
