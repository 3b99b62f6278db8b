import { ANY, isOnly, LIST, MAP, NULL, NUM, SMALL, STR } from "../analysis/program/kinds.ts";
import type { Entry, ListExpr, MapExpr, Span, Spread } from "../syntax/ast.ts";
import { isFieldKey } from "../values/map.ts";
import type { Body } from "./body.ts";
import { emitBoxed } from "./expressions.ts";
import { constantOf, fitsFields, mapLiteral } from "./literals.ts";
import { boxed, literal, type Operand, operand, valueOperand } from "./operand.ts";
import { isFieldsTest } from "./type-tests.ts";

/** Groups the items between spreads: `[a, b, ...xs, c]` gives `[[a, b], ...xs, [c]]`. */
function runsOf<Part extends { kind: string }>(parts: readonly (Part | Spread)[]): (Part[] | Spread)[] {
  const runs: (Part[] | Spread)[] = [];
  for (const part of parts) {
    const last = runs.at(-1);
    if (part.kind === "spread") runs.push(part as Spread);
    else if (Array.isArray(last)) last.push(part as Part);
    else runs.push([part as Part]);
  }
  return runs;
}

export function emitList(body: Body, node: ListExpr): Operand {
  // Values never change, so a list that holds only literals is made once, at load.
  const constant = constantOf(body.unit, node);
  if (constant) return operand(body.unit.constant(constant), LIST);
  let list: Operand | null = null;
  for (const run of runsOf(node.items)) {
    if (Array.isArray(run)) {
      const items = `[${run.map((item) => emitBoxed(body, item))}]`;
      list = body.hold(list ? body.call("concatenated", list.js, items) : items, LIST);
    } else {
      const spread = emitBoxed(body, run.value);
      list = body.hold(body.callAt(run.at, "spreadIntoList", list?.js ?? "[]", spread), LIST);
    }
  }
  return node.items.some(({ kind }) => kind === "spread") ? body.weighed(list as Operand) : (list as Operand);
}

export function emitMap(body: Body, node: MapExpr): Operand {
  const constant = constantOf(body.unit, node);
  if (constant) return operand(body.unit.constant(constant), MAP);
  let map: string | null = null;
  for (const run of runsOf<Entry>(node.entries)) {
    if (Array.isArray(run)) {
      const entries = run.map(({ key, value }) => [key, emitBoxed(body, value)] as const);
      map = body.hold(map === null ? mapLiteral(body.unit, entries) : withEntries(body, map, entries)).js;
    } else {
      const spread = emitBoxed(body, run.value);
      const joined: string = map === null ? body.call("spreadMap", spread) : body.call("spreadIntoMap", map, spread);
      map = body.hold(body.at(run.at, joined)).js;
    }
  }
  const result = operand(map as string, MAP);
  return node.entries.some(({ kind }) => kind === "spread") ? body.weighed(result) : result;
}

function withEntries(body: Body, map: string, entries: readonly (readonly [string, string])[]): string {
  const written = mapLiteral(body.unit, entries);
  const general = body.call("merged", map, written);
  return fitsFields(entries.map(([key]) => key))
    ? `${isFieldsTest(map)}?{...${map},${written.slice(1)}:${general}`
    : general;
}

export function emitField(body: Body, target: Operand, name: string, at: Span): Operand {
  const { js, kinds } = valueOperand(body, target);
  if (name === "len" && !(kinds & (MAP | NULL))) return emitLength(body, operand(js, kinds), at);
  const general = body.callAt(at, "field", js, literal(name));
  if (!(kinds & MAP) || !isFieldKey(name) || name === "len") return body.hold(general);
  return body.hold(`${isFieldsTest(js)}?${js}[${literal(name)}]??null:${general}`);
}

export function emitLength(body: Body, one: Operand, at: Span): Operand {
  const { js, kinds } = valueOperand(body, one);
  if (kinds === LIST) return body.hold(`${js}.length`, SMALL);
  const general = body.callAt(at, "lengthOf", js);
  return body.hold(kinds & LIST ? `Array.isArray(${js})?${js}.length:${general}` : general, SMALL);
}

export function emitIndex(body: Body, target: Operand, position: Operand, at: Span): Operand {
  const { js, kinds } = valueOperand(body, target);
  const key = valueOperand(body, position);
  const general = body.callAt(at, "index", js, boxed(body, key));
  const resultKinds = isOnly(kinds, STR | NULL) ? STR | NULL : ANY;
  if (!(kinds & LIST && key.kinds & NUM)) return body.hold(general, resultKinds);
  // An array has nothing under a fraction, a negative number or one past its end: those take the general path.
  const item = body.slot();
  const isNumber = key.kinds === SMALL ? "" : `typeof ${key.js}==="number"&&`;
  body.line(
    `if(!(${isNumber}Array.isArray(${js})&&${key.js}>=0&&(${item}=${js}[${key.js}])!==undefined))${item}=${general};`,
  );
  return operand(item, resultKinds);
}
