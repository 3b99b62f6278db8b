import type { Route } from "../context/definitions.ts";
import { textToScalar } from "../values/conversions.ts";
import type { Value } from "../values/value.ts";
import type { WebRequest } from "./request.ts";

/** A route whose path fits, with its variables. */
export interface Match {
  readonly route: Route;
  readonly names: readonly string[];
  readonly values: readonly Value[];
}

interface Entry {
  readonly route: Route;
  readonly order: number;
  readonly names: readonly string[];
}

class Branch {
  readonly byText = new Map<string, Branch>();
  parameter: Branch | null = null;
  readonly ending: Entry[] = [];
  readonly takingRest: Entry[] = [];
}

const NO_VALUES: readonly Value[] = [];

/** Finds routes in time that depends on the path's length, and not on how many routes there are. */
export class Router {
  private readonly root = new Branch();
  /** The matches for each path that a route spells out in full. */
  private readonly spelled = new Map<string, readonly Match[]>();

  constructor(routes: readonly Route[]) {
    for (const [order, route] of routes.entries()) this.add(route, order);
    for (const { path } of routes) {
      const pieces = path.flatMap((piece) => (piece.kind === "text" && !/[%/]/.test(piece.text) ? [piece.text] : []));
      if (pieces.length === path.length) this.spelled.set(`/${pieces.join("/")}`, this.search(pieces));
    }
  }

  /** Under every method, in source order. */
  matches(request: WebRequest): readonly Match[] {
    return this.spelled.get(request.path) ?? this.search(request.pieces);
  }

  private add(route: Route, order: number): void {
    const entry = { route, order, names: route.path.flatMap((piece) => (piece.kind === "text" ? [] : [piece.name])) };
    let branch = this.root;
    for (const piece of route.path) {
      if (piece.kind === "parameter") branch = branch.parameter ??= new Branch();
      if (piece.kind !== "text") continue;
      if (!branch.byText.has(piece.text)) branch.byText.set(piece.text, new Branch());
      branch = branch.byText.get(piece.text) as Branch;
    }
    (route.path.at(-1)?.kind === "rest" ? branch.takingRest : branch.ending).push(entry);
  }

  private search(pieces: readonly string[]): Match[] {
    const entries: Entry[] = [];
    collect(this.root, pieces, 0, entries);
    if (entries.length > 1) entries.sort((a, b) => a.order - b.order);
    const matches: Match[] = [];
    for (const { route, names } of entries) {
      const values = names.length === 0 ? NO_VALUES : variables(route, pieces);
      if (values !== null) matches.push({ route, names, values });
    }
    return matches;
  }
}

function collect(branch: Branch, pieces: readonly string[], depth: number, found: Entry[]): void {
  for (const entry of branch.takingRest) found.push(entry);
  if (depth === pieces.length) {
    for (const entry of branch.ending) found.push(entry);
    return;
  }
  const next = branch.byText.size === 0 ? undefined : branch.byText.get(pieces[depth]);
  if (next !== undefined) collect(next, pieces, depth + 1, found);
  if (branch.parameter !== null) collect(branch.parameter, pieces, depth + 1, found);
}

/** Null if a piece will not convert. */
function variables({ path }: Route, pieces: readonly string[]): Value[] | null {
  const values: Value[] = [];
  for (let index = 0; index < path.length; index++) {
    const piece = path[index];
    if (piece.kind === "text") continue;
    const value = piece.kind === "rest" ? pieces.slice(index).join("/") : textToScalar(pieces[index], piece.type);
    if (value === null) return null;
    values.push(value);
  }
  return values;
}

export const takesMethod = ({ method }: Route, sent: string): boolean =>
  method === sent || method === "ANY" || (sent === "HEAD" && method === "GET");

/** The `allow` header for a path. */
export function allowedMethods(matches: readonly Match[]): string {
  const methods = matches.flatMap(({ route }) => (route.method === "GET" ? ["GET", "HEAD"] : [route.method]));
  return [...new Set([...methods, "OPTIONS"])].sort().join(", ");
}
