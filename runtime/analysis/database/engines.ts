// Which engines a program may run on, as far as its `db.open` tells.

import type { Dialect } from "../../db/dialect.ts";
import { ENGINES, parseTarget } from "../../db/engines.ts";
import { DatabaseError } from "../../db/errors.ts";
import { walk } from "../../syntax/walk.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import type { Site } from "./sites.ts";
import { GAP } from "./texts.ts";

export interface EngineChoice {
  /** A statement is wrong only if all of these refuse it. */
  readonly dialects: readonly Dialect[];
  /** The other engines, which are tried if the schema is valid on none of `dialects`. */
  readonly others: readonly Dialect[];
  /** Whether the database starts empty, so that it can hold nothing but what the program makes. */
  readonly startsEmpty: boolean;
}

const ALL = ENGINES.map(({ dialect }) => dialect);
const IN_MEMORY = ":memory:";

/** The engine that a `db.open` target names. Null if that depends on a part that is known only at run time. */
function dialectOf(target: string): Dialect | null {
  const [known] = target.split(GAP);
  if (known !== target && !known.includes("://") && !/\.(db|sqlite3?)$/.test(target)) return null;
  try {
    return parseTarget(target.replaceAll(GAP, "x")).dialect;
  } catch (thrown) {
    if (thrown instanceof DatabaseError) return null;
    throw thrown;
  }
}

/**
 * Whether the program may choose its SQL by engine. If not, the SQL after `db.open(env("DATABASE") ?? "app.db")` is
 * taken for SQLite's. To choose, it must name an engine, keep the target in a variable, or read the environment
 * variable again.
 */
function mayTellEngines(analysis: ProgramAnalysis, opens: readonly Site[]): boolean {
  const inTarget = new Set<string>();
  const targets = new Set(opens.map(({ call }) => call?.node as unknown));
  let tells = false;
  for (const { call } of opens) {
    if (!call) continue;
    walk(call.node, (node) => {
      if (node.kind === "string") inTarget.add(node.value);
      tells ||= node.kind === "name" && analysis.bindingOf(node) !== null;
    });
  }
  const namesEngine = (text: string) =>
    ENGINES.some(({ scheme, dialect }) => {
      const [word] = text.split(":");
      return word !== "" && (scheme.test(word) || word.toLowerCase() === dialect.name.toLowerCase());
    });
  for (const file of analysis.names.files) {
    walk(file, (node) => {
      tells ||= node.kind === "string" && (inTarget.has(node.value) || namesEngine(node.value));
      return !targets.has(node);
    });
  }
  return tells;
}

export function chooseEngines(analysis: ProgramAnalysis, opens: readonly Site[]): EngineChoice {
  // With no `db.open`, it is in memory unless QUILLO_DB names another.
  const targets = opens.length > 0 ? opens.flatMap(({ texts }) => texts.map(({ text }) => text)) : [GAP, IN_MEMORY];
  const found = targets.map(dialectOf);
  const named = ALL.filter((dialect) => found.includes(dialect));
  const startsEmpty = targets.every((target) => target === IN_MEMORY);
  if (!found.includes(null)) return { dialects: named, others: [], startsEmpty };
  const dialects = named.length > 0 && !(opens.length > 0 && mayTellEngines(analysis, opens)) ? named : ALL;
  return { dialects, others: ALL.filter((dialect) => !dialects.includes(dialect)), startsEmpty };
}
