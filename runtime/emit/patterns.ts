import { DEC, ERROR, FLOAT, LIST, MAP, NULL, typeKinds } from "../analysis/program/kinds.ts";
import { boundNames, mayBeMissing, partlyBoundNames, repeatedNames } from "../analysis/program/patterns.ts";
import type { EntryPattern, ListPattern, ListType, MapPattern, Pattern, Type } from "../syntax/ast.ts";
import type { Body } from "./body.ts";
import { emitBoxed } from "./expressions.ts";
import { emitLiteral } from "./literals.ts";
import { literal, type Operand, operand, valueOperand } from "./operand.ts";
import { equality } from "./operators.ts";
import { converts, emitBuild } from "./type-data.ts";
import { entryRead, typeTest, wordTest } from "./type-tests.ts";
import { bindVariable } from "./variables.ts";

export interface Matching {
  /** The statement that leaves when the value does not match. It is given the Mismatch's variable, if there is one. */
  miss(mismatch?: string): string;
  /** In a route's header: takes over each entry of a map pattern, so that all that are wrong can be reported. */
  eachEntry?(entry: EntryPattern, map: string): void;
  /** Whether a `_` marks the error that it matches as handled, as in `let [saved, _] = parallel(save, count)`. */
  readonly ignoresErrors?: boolean;
}

export function emitPatternOrFail(body: Body, pattern: Pattern, value: Operand, keyword: "let" | "for"): void {
  if (pattern.kind === "namePattern") {
    bindVariable(body, pattern, value);
    return;
  }
  const subject = valueOperand(body, value);
  if (keyword === "let" && pattern.kind === "wildcardPattern" && subject.kinds & (ERROR | LIST | MAP)) {
    body.run(body.call("ignoreErrors", subject.js));
  }
  const what = literal(`the pattern of this \`${keyword}\` does not match`);
  const miss = () => body.callAt(pattern.at, "noMatch", what, subject.js);
  emitPattern(body, pattern, subject, { miss, ignoresErrors: keyword === "let" });
}

/** Tests a value, binds the pattern's names, and gives what the pattern yields. */
export function emitPattern(body: Body, pattern: Pattern, value: Operand, matching: Matching): Operand {
  const [twice] = repeatedNames(boundNames(pattern));
  if (twice) return body.fail(twice.at, `the pattern binds \`${twice.name}\` twice`);
  return match(body, pattern, value, matching);
}

function missUnless(body: Body, condition: string, matching: Matching): void {
  body.line(`if(!(${condition})){${matching.miss()}}`);
}

function match(body: Body, pattern: Pattern, value: Operand, matching: Matching): Operand {
  switch (pattern.kind) {
    case "wildcardPattern":
      return value;
    case "namePattern":
      bindVariable(body, pattern, value);
      return value;
    case "literalPattern":
      missUnless(body, equality(body, value, emitLiteral(body.unit, pattern.value)), matching);
      return value;
    case "typePattern": {
      if (!pattern.optional) return matchType(body, pattern.type, value, matching);
      const yielded = body.slot("null");
      body.block(`if(${value.js}!==null)`, () =>
        body.line(`${yielded}=${matchType(body, pattern.type, value, matching).js};`),
      );
      return operand(yielded, typeKinds(pattern.type) | NULL);
    }
    case "asPattern": {
      const yielded = match(body, pattern.pattern, value, matching);
      bindVariable(body, pattern, yielded);
      return yielded;
    }
    case "orPattern": {
      const partlyBound = partlyBoundNames(pattern);
      return firstOf(body, pattern.options, matching, (option, inner) => {
        const yielded = match(body, option, value, inner);
        const bound = new Set(boundNames(option).map(({ name }) => name));
        for (const one of partlyBound) if (!bound.has(one.name)) bindVariable(body, one, operand("null", NULL));
        return yielded;
      });
    }
    case "listPattern":
      matchList(body, pattern, value, matching);
      return value;
    case "mapPattern":
      matchMap(body, pattern, value, matching);
      return value;
    case "repeatedPattern":
      return matchItems(body, value, matching, true, (item) =>
        match(body, pattern.item, item, { miss: matching.miss }),
      );
  }
}

function firstOf<Option>(
  body: Body,
  options: readonly Option[],
  matching: Matching,
  tryOption: (option: Option, matching: Matching) => Operand,
): Operand {
  const yielded = body.slot();
  const done = body.unit.freshName("or");
  body.block(`${done}:`, () => {
    for (const option of options) {
      const next = body.unit.freshName("option");
      body.block(`${next}:`, () =>
        body.line(`${yielded}=${tryOption(option, { miss: () => `break ${next}` }).js};break ${done};`),
      );
    }
    body.line(`${matching.miss()};`);
  });
  return operand(yielded);
}

function matchType(body: Body, type: Type, value: Operand, matching: Matching): Operand {
  const { unit } = body;
  if (type.kind === "listType") return matchListType(body, type, value, matching);
  if (type.kind === "unionType") {
    return firstOf(body, type.options, matching, (option, inner) => matchType(body, option, value, inner));
  }
  if (type.kind === "recordType" || (type.kind === "namedType" && unit.analysis.recordOf(type.name))) {
    const built = emitBuild(body, type, value.js, type.at);
    body.line(`if(${built.js} instanceof ${body.helper("Mismatch")}){${matching.miss(built.js)}}`);
    return operand(built.js, MAP);
  }
  if (type.kind === "kindType" && type.name === "dec") {
    const dec = body.hold(body.call("asDec", value.js), DEC);
    missUnless(body, `${dec.js}!==null`, matching);
    return dec;
  }
  if (type.kind === "kindType" && type.name === "float") {
    missUnless(body, body.call("isFloat", value.js), matching);
    return operand(value.js, FLOAT);
  }
  const isError = type.kind === "kindType" && type.name === "error";
  missUnless(body, isError ? body.call("isError", value.js) : typeTest(unit, type, value.js), matching);
  return operand(value.js, value.kinds & typeKinds(type));
}

const matchListType = (body: Body, { item }: ListType, value: Operand, matching: Matching) =>
  matchItems(body, value, matching, converts(item), (one) => matchType(body, item, one, matching));

function matchItems(
  body: Body,
  list: Operand,
  matching: Matching,
  rebuilds: boolean,
  matchItem: (item: Operand) => Operand,
): Operand {
  missUnless(body, wordTest(body.unit, "list", list.js), matching);
  const yielded = rebuilds ? body.hold("[]", LIST) : operand(list.js, LIST);
  const item = body.unit.freshName("t");
  body.block(`for(const ${item} of ${body.call("itemsOf", list.js)})`, () => {
    const { js } = matchItem(operand(item));
    if (rebuilds) body.line(`${yielded.js}.push(${js});`);
  });
  return yielded;
}

function matchList(body: Body, { items, rest }: ListPattern, { js }: Operand, matching: Matching): void {
  missUnless(body, `${wordTest(body.unit, "list", js)}&&${js}.length${rest ? ">=" : "==="}${items.length}`, matching);
  const inner = { miss: () => matching.miss(), ignoresErrors: matching.ignoresErrors };
  items.forEach((item, index) => {
    const value = body.hold(`Array.isArray(${js})?${js}[${index}]:${body.call("itemAt", js, `${index}`)}`);
    if (item.kind === "wildcardPattern" && matching.ignoresErrors) body.run(body.call("isError", value.js));
    match(body, item, value, inner);
  });
  if (rest?.kind === "namePattern")
    bindVariable(body, rest, body.hold(body.call("sliced", js, `${items.length}`, `${js}.length`), LIST));
}

function matchMap(body: Body, { entries }: MapPattern, { js }: Operand, matching: Matching): void {
  missUnless(body, wordTest(body.unit, "map", js), matching);
  for (const entry of entries) {
    if (matching.eachEntry) matching.eachEntry(entry, js);
    else matchEntry(body, entry, entryAt(body, js, entry.keys), matching);
  }
}

/**
 * Emits the read of a nested entry, such as `a.b.c`. The result is undefined if a key is absent or its parent is no
 * map.
 */
export function entryAt(body: Body, map: string, [first, ...deeper]: readonly string[]): string {
  const entry = body.slot(entryRead(body.unit, map, first));
  for (const key of deeper) {
    body.line(`${entry}=${wordTest(body.unit, "map", entry)}?${entryRead(body.unit, entry, key)}:undefined;`);
  }
  return entry;
}

/** `found` is a variable that holds the entry's value, or undefined. */
export function matchEntry(body: Body, entry: EntryPattern, found: string, matching: Matching): void {
  const { pattern, fallback } = entry;
  if (fallback) body.block(`if(${found}==null)`, () => body.line(`${found}=${emitBoxed(body, fallback)};`));
  else if (mayBeMissing(pattern)) body.line(`${found}??=null;`);
  else missUnless(body, `${found}!==undefined`, matching);
  const yielded = pattern ? match(body, pattern, operand(found), matching) : operand(found);
  if (entry.binds) bindVariable(body, entry, yielded);
}
