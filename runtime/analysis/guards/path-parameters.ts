// Middleware such as `routes /teams/:team | member` admits a visitor for one team. A server fn of those pages takes its
// arguments from the caller, so the one that stands for the team must be tied to the path.

import type { CallingPage } from "../../context/definitions.ts";
import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { isWithin, walk } from "../../syntax/walk.ts";
import { liveCallOf } from "../components/special-calls.ts";
import { argumentsIn, statementsAt } from "../database/clauses.ts";
import { makersOf } from "../flow/joined-text.ts";
import { argumentFor } from "../graph/build.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { enclosing, parentsOf } from "../program/parents.ts";
import type { WholeRoute } from "../resolve/routes.ts";
import { boundVariables } from "./numbers.ts";
import { nodesRunBy } from "./roles.ts";

/** The names that the program reads as `x.params.NAME`. */
const paramsRead = oncePerProgram(({ names }) => {
  const read = new Set<string>();
  for (const file of names.files) {
    walk(file, (node) => {
      if (node.kind === "field" && node.target.kind === "field" && node.target.name === "params") read.add(node.name);
    });
  }
  return read;
});

/** The parameters of a route's path that its middleware looks at. */
function checkedParameters(analysis: ProgramAnalysis, { groups }: WholeRoute) {
  const guards = groups.flatMap(({ middleware, request }) => [...middleware, request ?? []].flat());
  const isInGuard = (node: Node) => guards.some((guard) => isWithin(node, guard));
  return groups
    .slice(0, groups.findLastIndex(({ middleware }) => middleware.length > 0) + 1)
    .flatMap(({ path }) => path.segments.filter((segment) => segment.kind !== "pathText"))
    .filter(
      (segment) =>
        analysis.names.bindingOf(segment).references.some(isInGuard) || paramsRead(analysis).has(segment.name),
    );
}

/** An argument stands for a checked parameter if it has its name, or if this route's page passes it nothing else. */
export function checkedArguments(
  analysis: ProgramAnalysis,
  route: WholeRoute,
  fn: FunctionNode,
): CallingPage["checked"] {
  const checked = checkedParameters(analysis, route);
  if (checked.length === 0) return [];
  const isOfOtherPage = (node: Node) => (enclosing(analysis, node, "route") ?? route.route) !== route.route;
  const isTypedIn = (node: Expr) => boundVariables(analysis).has(analysis.variableOf(node));
  const renamed = fn.params.flatMap(({ name }, index) => {
    const sources = makersOf(analysis, argumentsAt(analysis, fn, index), undefined, isTypedIn)
      .filter((maker) => !isOfOtherPage(maker))
      .map((maker) => analysis.variableOf(maker)?.declaration);
    const parameter = checked.find((segment) => sources.length > 0 && sources.every((source) => source === segment));
    return parameter ? [{ argument: name, parameter: parameter.name }] : [];
  });
  return [...checked.map(({ name }) => ({ argument: name, parameter: name })), ...renamed];
}

/** What the calls of a server fn pass for one parameter. A loader's arguments follow its name, in `live(loader, a, b)`. */
export function argumentsAt(analysis: ProgramAnalysis, fn: FunctionNode, index: number): Expr[] {
  const ofLoader = (node: Node) => {
    // The graph points at the whole call in `live(loader, a)`, but at the loader's name in `live(options, loader, a)`.
    const call = node.kind === "name" ? parentsOf(analysis).get(node) : node;
    return call && isCall(call) ? liveCallOf(analysis, call)?.args[index] : undefined;
  };
  return analysis.graph.edgesTo(fn).flatMap((edge) => argumentFor(edge, fn, index) ?? ofLoader(edge.node) ?? []);
}

/** The values that these are made from: through variables and helpers, fields, and the arguments of builtins. */
function sourcesOf(analysis: ProgramAnalysis, values: readonly Expr[], stopsAt?: (node: Expr) => boolean): Expr[] {
  const found = new Set(makersOf(analysis, values, undefined, stopsAt));
  for (const maker of found) {
    const parts =
      maker.kind === "field"
        ? [maker.target]
        : isCall(maker)
          ? analysis.callOf(maker).args
          : maker.kind === "map"
            ? maker.entries.map(({ value }) => value)
            : [];
    for (const source of makersOf(analysis, parts, undefined, stopsAt)) found.add(source);
  }
  return [...found];
}

const NAMES_ROW = /(?:^|_)(?:id|slug)$|Id$/;

/**
 * Whether a parameter chooses whose data is used, as a text to preview does not. It holds an id or a parameter of the path, or
 * a write picks its rows by it, or a query does by a name or a key.
 */
function choosesRows(analysis: ProgramAnalysis, fn: FunctionNode, index: number): boolean {
  const makers = makersOf(analysis, argumentsAt(analysis, fn, index));
  const entries = makers.flatMap((maker) => (maker.kind === "map" ? maker.entries.map(({ value }) => value) : []));
  const isField = (names: RegExp) => (maker: Expr) => maker.kind === "field" && names.test(maker.name);
  const isOfPath = (maker: Expr) => analysis.variableOf(maker)?.declaration.kind === "pathParam";
  const inRecord = makersOf(analysis, entries);
  if (
    NAMES_ROW.test(fn.params[index].name) ||
    inRecord.some(isOfPath) ||
    [...makers, ...inRecord].some(isField(NAMES_ROW))
  )
    return true;
  // A whole row is as good as its id.
  const reads = analysis.names.bindingOf(fn.params[index]).references.map((use) => parentsOf(analysis).get(use));
  if (reads.some((read) => read?.kind === "field" && NAMES_ROW.test(read.name))) return true;
  const isKey = [...makers, ...inRecord].some(isField(/^(?:name|key|code)$/));
  const isParameter = (node: Expr) => analysis.variableOf(node)?.declaration === fn.params[index];
  const statements = nodesRunBy(analysis, [fn]).flatMap((node) => statementsAt(analysis, node));
  const filters = statements.flatMap(({ where, written }) => (isKey || written ? argumentsIn(...where.flat()) : []));
  return sourcesOf(analysis, filters, isParameter).some(isParameter);
}

/** An argument that the page looks up from a checked parameter, as `team.id` from `:team`, where none is tied to it. */
export function untiedArgument(
  analysis: ProgramAnalysis,
  route: WholeRoute,
  fn: FunctionNode,
): CallingPage["checked"][number] | null {
  const tied = checkedArguments(analysis, route, fn).filter(({ argument }) =>
    fn.params.some((param) => param.name === argument && analysis.names.bindingOf(param).references.length > 0),
  );
  for (const segment of checkedParameters(analysis, route)) {
    if (tied.some(({ parameter }) => parameter === segment.name)) continue;
    const isParameter = (maker: Expr) => analysis.variableOf(maker)?.declaration === segment;
    const argument = fn.params.find(
      (param, index) =>
        analysis.names.bindingOf(param).references.length > 0 &&
        sourcesOf(analysis, argumentsAt(analysis, fn, index)).some(isParameter) &&
        choosesRows(analysis, fn, index),
    );
    if (argument) return { argument: argument.name, parameter: segment.name };
  }
  return null;
}
