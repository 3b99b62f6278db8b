import { parameterAt } from "../../builtins/declare.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Group, PathSegment, Span } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import { textToScalar } from "../../values/conversions.ts";
import { literalText } from "../graph/literal-text.ts";
import { inGuard } from "../guards/catalogue.ts";
import { isCall } from "../program/calls.ts";
import { boundNames, repeatedNames } from "../program/patterns.ts";
import { routesOf, type WholeRoute } from "../resolve/routes.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { MAX_SUGGESTIONS, nearName } from "./near.ts";

export const REQUEST_FIELDS =
  "method path query_string ip params query form headers cookies body bytes json files id mcp".split(" ");

export const requestRule: Rule = ({ analysis, report }, node) => {
  const check = (name: string, at: Span) => {
    if (REQUEST_FIELDS.includes(name)) return;
    const hint = `its fields are ${REQUEST_FIELDS.join(", ")}`;
    report(problems.fieldUnknown(at, name, "`request`", nearName(name, REQUEST_FIELDS), hint));
  };
  if (node.kind === "route" || node.kind === "group") {
    const { path, request } = node;
    const [first] = request?.entries ?? [];
    const isInPath = request?.at.start === path.at.end && path.text.endsWith("/") && request.entries.length === 1;
    if (isInPath && !first.pattern) report(problems.routeBraces(request.at, first.name));
    for (const { keys, at } of request?.entries ?? []) check(keys[0], at);
  }
  if (
    node.kind === "field" &&
    node.name !== "len" &&
    node.target.kind === "name" &&
    analysis.meaningOf(node.target).kind === "request"
  )
    check(node.name, node.nameAt);
};

const patternsOf = ({ route, groups }: WholeRoute) =>
  [route.query, ...[...groups, route].map(({ request }) => request)].filter((pattern) => pattern !== null);

/** Routes by their paths' segments, so that finding those that take a path does not try them all. */
class PathTree {
  private readonly children = new Map<string, PathTree>();
  private readonly routes: WholeRoute[] = [];

  add(route: WholeRoute, depth = 0): void {
    const segment = route.segments[depth];
    if (!segment) {
      // Only the method and whether it has patterns are ever asked about, so one route of each sort is enough.
      const sortOf = (one: WholeRoute) => `${one.route.method} ${patternsOf(one).length > 0}`;
      if (!this.routes.some((other) => sortOf(other) === sortOf(route))) this.routes.push(route);
      return;
    }
    const key = segment.kind === "pathText" ? `/${segment.text}` : segment.kind === "pathRest" ? "*" : segment.type;
    getOrAdd(this.children, key, () => new PathTree()).add(route, depth + 1);
  }

  /** The routes that take every path which these segments stand for. */
  taking([segment, ...rest]: readonly PathSegment[]): WholeRoute[] {
    const whatever = this.children.get("*")?.routes ?? [];
    if (!segment) return [...this.routes, ...whatever];
    if (segment.kind === "pathRest") return whatever;
    const keys =
      segment.kind === "pathText"
        ? [`/${segment.text}`, ...SEGMENT_TYPES.filter((type) => textToScalar(segment.text, type) !== null)]
        : [...new Set([segment.type, "str", ...(segment.type === "int" ? ["float", "num", "dec"] : [])])];
    return [...keys.flatMap((key) => this.children.get(key)?.taking(rest) ?? []), ...whatever];
  }
}

const SEGMENT_TYPES = ["str", "int", "float", "num", "dec", "date"] as const;

export function checkRoutes(checker: Checker): void {
  const { report } = checker;
  const routes = routesOf(checker.names);
  const tree = new PathTree();
  for (const whole of routes) {
    const { route, segments, path } = whole;
    if (route.method === "HEAD") report(problems.routeHead(route.at, path));
    if (segments[0]?.kind === "pathText" && segments[0].text === "_quillo")
      report(problems.routeReserved(route.path.at, path));
    const bound = [
      ...segments.filter((segment) => segment.kind !== "pathText"),
      ...patternsOf(whole).flatMap(boundNames),
    ];
    for (const { name, nameAt } of repeatedNames(bound)) report(problems.routeNameTwice(nameAt, name));
    const earlier = tree
      .taking(segments)
      .find((other) => [route.method, "ANY"].includes(other.route.method) && patternsOf(other).length === 0);
    if (!earlier) {
      tree.add(whole);
      continue;
    }
    const shadowed = problems.routeShadowed(
      route.path.at,
      `${route.method} ${path}`,
      `${earlier.route.method} ${earlier.path}`,
    );
    const isGuard = (group: Group) => group.middleware.length > 0 && !earlier.groups.includes(group);
    report(earlier.path === path && whole.groups.some(isGuard) ? inGuard(shadowed) : shadowed);
  }
  if (routes.length > 0) checkLinks(checker, routes, tree);
}

function checkLinks({ analysis, names, report }: Checker, routes: readonly WholeRoute[], tree: PathTree): void {
  // Null stands for a path that is computed, which could be any.
  const servedByBuiltins = analysis.graph.edges.flatMap(({ call }) =>
    call?.callee.kind === "builtin" && parameterAt(call.callee.builtin, 0)?.isServed && call.args[0]
      ? [literalText(analysis, call.args[0])]
      : [],
  );
  if (servedByBuiltins.includes(null)) return;
  const paths = routes.map(({ path }) => path);
  let suggestionsLeft = MAX_SUGGESTIONS;
  const check = (url: string, at: Span, keepsMethod: boolean) => {
    if (!/^\/(?![/\\]|_quillo\/|\.well-known\/)/.test(url) || url.includes("%")) return;
    const [path] = url.split(/[?#]/);
    if (servedByBuiltins.includes(path)) return;
    const segments = path
      .split("/")
      .filter(Boolean)
      .map((text): PathSegment => ({ kind: "pathText", text, at }));
    if (tree.taking(segments).some(({ route }) => keepsMethod || route.method === "GET" || route.method === "ANY"))
      return;
    report(problems.linkUnanswered(at, path, suggestionsLeft-- > 0 ? nearName(path, paths) : null));
  };
  for (const file of names.files) {
    walk(file, (node) => {
      if (node.kind === "attribute" && node.name === "href" && node.value.kind === "string")
        check(node.value.value, node.at, false);
      if (!isCall(node)) return;
      const { callee, args } = analysis.callOf(node);
      const leadsAway = callee.kind === "builtin" && parameterAt(callee.builtin, 0)?.usedAs === "redirect";
      if (leadsAway && args[0]?.kind === "string") check(args[0].value, args[0].at, args.length > 1);
    });
  }
}
