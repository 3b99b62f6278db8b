// Two visitors may both upload a `scan.pdf`. A path that is made from that name is therefore not the program's to overwrite.

import type { Expr } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { joinedPieces } from "./addresses.ts";
import { makersOf } from "./joined-text.ts";

/** These only respell a name. Others, such as `split`, may keep nothing of it but the extension. */
const RESPELLING = ["lower", "upper", "trim", "replace", "re.replace", "str", "url_encode"];

/** Whether a text may hold the whole `filename` of an upload. */
export function holdsFilename(analysis: ProgramAnalysis, text: Expr, seen = new Set<Expr>()): boolean {
  return makersOf(analysis, [text]).some((maker) => {
    if (maker.kind === "field" || maker.kind === "name") return maker.name === "filename";
    if (seen.has(maker)) return false;
    seen.add(maker);
    const call = analysis.asCall(maker);
    const isRespelling = call?.callee.kind === "builtin" && RESPELLING.includes(call.callee.builtin.name);
    const pieces = isRespelling ? call.args : (joinedPieces(analysis, maker) ?? []);
    return pieces.some((piece) => typeof piece !== "string" && holdsFilename(analysis, piece, seen));
  });
}
