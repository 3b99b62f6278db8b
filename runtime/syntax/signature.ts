import type { Type } from "./ast.ts";
import { Abandon, Parser } from "./parser.ts";
import { Source } from "./source.ts";
import { parseType } from "./types.ts";

export interface SignatureParam {
  type: Type;
  /** `T=`. */
  optional: boolean;
  /** `T...`: any number of arguments, none included. */
  rest: boolean;
}

export interface Signature {
  /** Null for a constant such as `math.pi`, whose signature is just a type. */
  params: SignatureParam[] | null;
  result: Type;
}

/** Reads a builtin's signature, such as `(str, map | null=, any...) -> list | error(str)`. A bad one is our bug, and throws. */
export function parseSignature(text: string): Signature {
  const p = new Parser(new Source("signature", text));
  p.inSignature = true;
  try {
    const params = p.at("(") ? p.list("(", ")", parseParam) : null;
    if (params) p.expect("->");
    const result = parseType(p);
    if (!p.at("end")) p.unexpected("the end of the signature");
    return { params, result };
  } catch (thrown) {
    throw thrown instanceof Abandon ? new Error(`bad signature ${text}: ${p.diagnostics[0].message}`) : thrown;
  }
}

function parseParam(p: Parser): SignatureParam {
  return { type: parseType(p), optional: p.eat("="), rest: p.eat("...") };
}

export const parseDeclaredType = (text: string): Type => parseSignature(text).result;
