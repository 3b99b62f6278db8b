import type { PathSegment, Route } from "../../context/definitions.ts";
import { getOrAdd } from "../../context/maps.ts";
import { type ScalarKind, textToScalar } from "../../values/conversions.ts";
import { mapFrom } from "../../values/map.ts";
import type { Value, ValueMap } from "../../values/value.ts";
import { pathSegments, withoutDots } from "./url-text.ts";

/** A route whose path fits, with its variables. */
export interface Match {
  readonly route: Route;
  readonly order: number;
  readonly names: readonly string[];
  readonly values: readonly Value[];
}

/** The variables by name, as `request.params` has them. */
export const paramsOf = ({ names, values }: Pick<Match, "names" | "values">): ValueMap =>
  mapFrom(names.map((name, index) => [name, values[index]]));

// With hundreds of routes, most of a search's time goes on CPU cache misses. So it touches few objects: a branch has no
// empty collections, and routes with the same variables share one Layout.

interface Layout {
  readonly names: readonly string[];
  readonly variables: readonly { readonly at: number; readonly type: ScalarKind | "rest" }[];
}

interface Entry {
  readonly route: Route;
  readonly order: number;
  readonly layout: Layout;
  readonly next: Entry | null;
}

class Branch {
  byText: Map<string, Branch> | null = null;
  parameter: Branch | null = null;
  ending: Entry | null = null;
  takingRest: Entry | null = null;

  /** Where a segment leads, made if it is new. */
  after(segment: PathSegment): Branch {
    if (segment.kind === "rest") return this;
    if (segment.kind === "parameter") {
      this.parameter ??= new Branch();
      return this.parameter;
    }
    this.byText ??= new Map();
    return getOrAdd(this.byText, segment.text, () => new Branch());
  }
}

function layoutOf({ path }: Route, known: Map<string, Layout>): Layout {
  const variables = path.flatMap((segment, at) =>
    segment.kind === "text"
      ? []
      : [{ at, name: segment.name, type: segment.kind === "rest" ? segment.kind : segment.type }],
  );
  return getOrAdd(known, JSON.stringify(variables), () => ({ names: variables.map(({ name }) => name), variables }));
}

/** Finds routes in time that depends on the path's length, and not on how many routes there are. */
export class Router {
  private readonly root = new Branch();
  /** The matches for each path that a route spells out in full. */
  private readonly spelled = new Map<string, readonly Match[]>();

  constructor(routes: readonly Route[]) {
    const layouts = new Map<string, Layout>();
    for (const [order, route] of routes.entries()) {
      const branch = route.path.reduce((branch, segment) => branch.after(segment), this.root);
      const list = route.path.at(-1)?.kind === "rest" ? "takingRest" : "ending";
      branch[list] = { route, order, layout: layoutOf(route, layouts), next: branch[list] };
    }
    for (const { path } of routes) {
      const segments = path.flatMap((segment) =>
        segment.kind === "text" && !/[%/]/.test(segment.text) ? [segment.text] : [],
      );
      if (segments.length === path.length) this.spelled.set(`/${segments.join("/")}`, this.search(segments));
    }
  }

  /** The routes whose path fits, whatever their method, in source order. */
  matches(request: { readonly path: string; readonly segments: readonly string[] }): readonly Match[] {
    return this.spelled.get(request.path) ?? this.search(request.segments);
  }

  matchesOfPath(path: string): readonly Match[] {
    return this.spelled.get(path) ?? this.search(pathSegments(path));
  }

  search(segments: readonly string[]): Match[] {
    const matches: Match[] = [];
    collect(this.root, segments, 0, matches);
    if (matches.length > 1) matches.sort(inSourceOrder);
    const rest = matches.findIndex(takesRest);
    if (rest >= 0 && segments.some((segment) => CHANGES_AS_PATH.test(segment)))
      matches.splice(rest, 0, ...this.sidestepped(segments, matches).sort(inSourceOrder));
    return matches;
  }

  /**
   * `*rest` joins its segments again, so `/docs/private%2Fplan` and `/docs/private/plan` give `/docs/*rest` the same
   * value. These are the earlier routes, such as a guarded `/docs/private/*rest`, that only the plain spelling fits.
   */
  private sidestepped(segments: readonly string[], found: readonly Match[]): Match[] {
    const parts = segments.flatMap((segment) => segment.split(/[/\\]/)).filter(Boolean);
    const plain = withoutDots(parts).filter((part) => part !== "..");
    const matches: Match[] = [];
    collect(this.root, plain, 0, matches);
    const last = Math.max(...found.filter(takesRest).map(({ order }) => order));
    return matches.filter(({ order }) => order < last && found.every((match) => match.order !== order));
  }
}

const CHANGES_AS_PATH = /[/\\]|^\.\.?$/;

const inSourceOrder = (a: Match, b: Match) => a.order - b.order;

const takesRest = ({ route }: Match) => route.path.at(-1)?.kind === "rest";

function collect(branch: Branch, segments: readonly string[], depth: number, found: Match[]): void {
  addFitting(branch.takingRest, segments, found);
  if (depth === segments.length) {
    addFitting(branch.ending, segments, found);
    return;
  }
  const next = branch.byText?.get(segments[depth]);
  if (next !== undefined) collect(next, segments, depth + 1, found);
  if (branch.parameter !== null) collect(branch.parameter, segments, depth + 1, found);
}

function addFitting(first: Entry | null, segments: readonly string[], found: Match[]): void {
  for (let entry = first; entry !== null; entry = entry.next) {
    const { route, order, layout } = entry;
    const values = layout.variables.map(({ at, type }) =>
      type === "rest" ? segments.slice(at).join("/") : textToScalar(segments[at], type),
    );
    if (!values.includes(null)) found.push({ route, order, names: layout.names, values });
  }
}

export const takesMethod = ({ method }: Route, sent: string): boolean =>
  method === sent || method === "ANY" || (sent === "HEAD" && method === "GET");

/** The `allow` header for a path. */
export function allowedMethods(matches: readonly Match[]): string {
  const methods = matches.flatMap(({ route }) => (route.method === "GET" ? ["GET", "HEAD"] : [route.method]));
  return [...new Set([...methods, "OPTIONS"])].sort().join(", ");
}
