// Works out who may call each server fn. A call must pass the middleware of a route whose page uses the fn. In the same
// way, a call from an AI client must pass the guards of a tool whose component uses it.

import { parameterAt } from "../../builtins/declare.ts";
import type { CallingPage, ServerFnCallers } from "../../context/definitions.ts";
import type { FunctionNode, Node } from "../../syntax/ast.ts";
import { isWithin, walk } from "../../syntax/walk.ts";
import { edgesIn } from "../components/evaluation.ts";
import { makersOf } from "../flow/joined-text.ts";
import { argumentFor } from "../graph/build.ts";
import {
  append,
  builtinOf,
  type Edge,
  isComponent,
  isFunction,
  mentions,
  REQUEST,
  type Reach,
  showsPage,
  type Vertex,
} from "../graph/graph.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { routesOf, type WholeRoute } from "../resolve/routes.ts";
import { componentTools } from "../tools/components.ts";
import { toolFacts } from "../tools/facts.ts";
import { BodyChecks } from "./body-checks.ts";
import { switchedOff } from "./switches.ts";

/** A page that can call a server fn, and how many steps of its route's middleware come before it. */
export interface Page {
  readonly route: WholeRoute;
  /** The route's place among all the program's. */
  readonly index: number;
  readonly steps: number;
}

export interface Access {
  /** The pages whose middleware a call may pass. */
  readonly pages: readonly Page[];
  /** The error page can call it, and anyone can get that. */
  readonly isOnErrorPage: boolean;
  /** Pages that give no access: only a check in their own body protects them, and the server fn does not repeat it. */
  readonly unprotected: readonly Page[];
  /** The tools whose components may call it, and those that do not count, for the same reason as a page. */
  readonly tools: readonly FunctionNode[];
  readonly unprotectedTools: readonly FunctionNode[];
}

const isServerFn = (vertex: Vertex): vertex is FunctionNode => isFunction(vertex) && vertex.server;

export const accessToServerFns = oncePerProgram((analysis): ReadonlyMap<FunctionNode, Access> => {
  const serverFns = [...analysis.graph.parents.keys()].filter(isServerFn);
  const search = serverFns.length > 0 ? new Search(analysis) : null;
  return new Map(serverFns.map((fn) => [fn, (search as Search).accessTo(fn)]));
});

class Search {
  private readonly checks: BodyChecks;
  private readonly looking: Reach;
  /** The routes, indexed by their handler and by each of their groups. */
  private readonly routes = new Map<Vertex, Omit<Page, "steps">[]>();

  constructor(private readonly analysis: ProgramAnalysis) {
    this.checks = new BodyChecks(analysis);
    this.looking = analysis.graph.reach(
      (edge) => edge.to === REQUEST || (mentions(edge) && builtinOf(edge)?.usesSession),
      mentions,
    );
    for (const [index, route] of routesOf(analysis.names).entries())
      for (const code of [...route.groups, route.route.handler]) append(this.routes, code, { route, index });
  }

  accessTo(fn: FunctionNode): Access {
    const { graph } = this.analysis;
    // Only a call from browser code counts. A call from a route or another server fn does not expose the function to a
    // page.
    const users = graph.reach(graph.edgesTo(fn).filter(mentions), (edge) => showsPage(edge) && !isServerFn(edge.to));
    const tags = [...users.goals.keys()]
      .filter(isComponent)
      .flatMap((component) => graph.edgesTo(component).filter(showsPage));
    const reachWithout = (isLeftOut: (edge: Edge) => boolean) =>
      graph.reach(
        tags.filter((edge) => !isLeftOut(edge)),
        (edge) => showsPage(edge) && !isLeftOut(edge),
      );

    const mentioning = reachWithout(() => false);
    const isOff = (edge: Edge) => switchedOff(this.analysis, this.checks.conditions, mentioning, edge);
    const showing = reachWithout(isOff);
    const open = this.looking.goals.has(fn) ? showing : reachWithout((edge) => isOff(edge) || this.checks.hides(edge));
    const pages = this.pagesOf(open);
    const counted = new Set(pages.map(({ route }) => route));
    const errorPages = [...open.goals.keys()]
      .flatMap((code) => graph.edgesTo(code))
      .filter((edge) => this.setsErrorPage(edge));
    const tools = [...componentTools(this.analysis).keys()].filter((tool) => showing.goals.has(tool));
    return {
      tools: tools.filter((tool) => open.goals.has(tool)),
      unprotectedTools: tools.filter((tool) => !open.goals.has(tool)),
      pages,
      isOnErrorPage: errorPages.length > 0,
      unprotected: this.pagesOf(showing).filter(({ route }) => !counted.has(route)),
    };
  }

  private setsErrorPage({ label, node, argument }: Edge): boolean {
    const keeper = label === "later" && builtinOf(this.analysis.graph.edgesAt(node)[0]);
    return Boolean(keeper && argument && parameterAt(keeper, argument.index)?.callback?.givesPage);
  }

  private pagesOf(reach: Reach): Page[] {
    const { analysis } = this;
    return [...reach.goals.keys()].flatMap((code) =>
      (this.routes.get(code) ?? []).map(({ route, index }) => {
        const steps = route.groups.flatMap((group) => analysis.middlewareOf(group));
        // A middleware may answer with a page of its own, which is seen by those who passed the steps before it.
        const answering = isFunction(code)
          ? -1
          : steps.findIndex((step) => edgesIn(analysis, step).some(reach.through));
        return { route, index, steps: answering < 0 ? steps.length : answering };
      }),
    );
  }
}

/** What the server is told of who may call a server fn. */
export function callersOf(analysis: ProgramAnalysis, fn: FunctionNode): ServerFnCallers {
  const { pages = [], tools = [], isOnErrorPage = false } = accessToServerFns(analysis).get(fn) ?? {};
  // If one route gives access twice, the server keeps the later entry. So sort the one with less middleware last.
  const sorted = pages.toSorted((a, b) => a.index - b.index || b.steps - a.steps);
  const described = sorted.map(({ route, index, steps }) => {
    const last = route.groups.findLast(({ middleware, request }) => middleware.length > 0 || request);
    const isOpen = steps === 0 && route.groups.every(({ request }) => !request);
    const guard = isOpen ? "" : `${last?.at.file}:${last?.at.start} ${steps}`;
    return { route: index, steps, guard, checked: steps > 0 ? checkedArguments(analysis, route, fn) : [] };
  });
  const inTools =
    tools.length > 0 ? { names: tools.map(({ name }) => `${name}`), facts: toolFacts(analysis, fn) } : null;
  return { pages: described, isOnErrorPage, inTools };
}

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
function checkedArguments(analysis: ProgramAnalysis, route: WholeRoute, fn: FunctionNode): CallingPage["checked"] {
  const checked = checkedParameters(analysis, route);
  if (checked.length === 0) return [];
  const others = routesOf(analysis.names).filter((other) => other.route !== route.route);
  const isOfOtherPage = (maker: Node) => others.some((other) => isWithin(maker, other.route));
  const renamed = fn.params.flatMap(({ name }, index) => {
    const passed = analysis.graph.edgesTo(fn).flatMap((edge) => argumentFor(edge, fn, index) ?? []);
    const sources = makersOf(analysis, passed)
      .filter((maker) => !isOfOtherPage(maker))
      .map((maker) => analysis.variableOf(maker)?.declaration);
    const parameter = checked.find((segment) => sources.length > 0 && sources.every((source) => source === segment));
    return parameter ? [{ argument: name, parameter: parameter.name }] : [];
  });
  return [...checked.map(({ name }) => ({ argument: name, parameter: name })), ...renamed];
}
