// Two visitors may both upload a `scan.pdf`, or both call their photo "Sunset". A path that is made from such a name is not
// the program's to overwrite.

import type { Expr } from "../../syntax/ast.ts";
import { argumentsIn, statementsAt } from "../database/clauses.ts";
import { supplierOf } from "../guards/matches.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing } from "../program/parents.ts";
import { joinedPieces } from "./addresses.ts";
import { makersOf } from "./joined-text.ts";

/** These only respell a name. Others, such as `split`, may keep nothing of it but the extension. */
const RESPELLING = ["lower", "upper", "trim", "replace", "re.replace", "str", "url_encode"];

/** The values that a text may hold whole. */
function piecesOf(analysis: ProgramAnalysis, text: Expr): Set<Expr> {
  const found = new Set(makersOf(analysis, [text]));
  for (const maker of found) {
    const call = analysis.asCall(maker);
    const isRespelling = call?.callee.kind === "builtin" && RESPELLING.includes(call.callee.builtin.name);
    const parts = isRespelling ? call.args : (joinedPieces(analysis, maker) ?? []);
    for (const piece of makersOf(
      analysis,
      parts.filter((one) => typeof one !== "string"),
    ))
      found.add(piece);
  }
  return found;
}

/** The source text of what the function around a node stores in new rows, if it changes no row that is already there. */
function valuesInsertedBeside(analysis: ProgramAnalysis, node: Expr): string[] {
  const fn = enclosing(analysis, node, "function");
  const calls = fn?.kind === "function" ? findOwn(fn.body, isCall) : [];
  const writes = calls.flatMap((call) => statementsAt(analysis, call)).filter(({ written }) => written !== null);
  if (writes.some(({ verb, whole }) => verb !== "insert" || /\b(?:replace|conflict|ignore)\b/.test(whole.text)))
    return [];
  return writes
    .flatMap(({ whole }) => makersOf(analysis, argumentsIn(whole)))
    .map(({ at }) => analysis.names.textAt(at));
}

/** Whether a path holds the `filename` of an upload, or a text of the request that also goes into a new row. */
export function isNamedByVisitor(analysis: ProgramAnalysis, path: Expr): boolean {
  const inserted = valuesInsertedBeside(analysis, path);
  return [...piecesOf(analysis, path)].some((piece) => {
    if (piece.kind !== "field" && piece.kind !== "name") return false;
    const isNewName = inserted.includes(analysis.names.textAt(piece.at)) && !/(?:^|_)id$/.test(piece.name);
    return piece.name === "filename" || (isNewName && supplierOf(analysis, piece) === "request");
  });
}
