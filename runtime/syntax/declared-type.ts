import type { Type } from "./ast.ts";
import { Abandon, Parser } from "./parser.ts";
import { Source } from "./source.ts";
import { parseType } from "./types.ts";

/** Reads a type of a builtin's declaration, such as `list | error(str)`. A bad one is our bug, and throws. */
export function parseDeclaredType(text: string): Type {
  const p = new Parser(new Source("declaration", text));
  p.inDeclaration = true;
  try {
    const type = parseType(p);
    if (!p.at("end")) p.unexpected("the end of the type");
    return type;
  } catch (thrown) {
    throw thrown instanceof Abandon ? new Error(`bad type ${text}: ${p.diagnostics[0].message}`) : thrown;
  }
}
