// Works out who may call each server fn. A call must pass the middleware of a route whose page uses the fn. In the same
// way, a call from an AI client must pass the guards of a tool whose component uses it.

import { parameterAt } from "../../builtins/declare.ts";
import type { ServerFnCallers } from "../../context/definitions.ts";
import type { FunctionNode, Node } from "../../syntax/ast.ts";
import { edgesIn } from "../components/evaluation.ts";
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
import { parentsOf } from "../program/parents.ts";
import { routesOf, type WholeRoute } from "../resolve/routes.ts";
import { componentTools } from "../tools/components.ts";
import { toolFacts } from "../tools/facts.ts";
import { type BodyChecks, bodyChecksOf, memberChecksOf, roleChecksOf } from "./body-checks.ts";
import { builtinCalledBy } from "./lookups.ts";
import { checkedArguments } from "./path-parameters.ts";
import { ignoresRoles, writesUnderPickedId } from "./roles.ts";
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
  /** Every component that calls it does so only for a role, which the server fn does not test. */
  readonly isOnlyHidden: boolean;
  /** Whether it reads the session or the request, and so may check its caller itself. */
  readonly looksAtCaller: boolean;
}

const isServerFn = (vertex: Vertex): vertex is FunctionNode => isFunction(vertex) && vertex.server;

export const accessToServerFns = oncePerProgram((analysis): ReadonlyMap<FunctionNode, Access> => {
  const serverFns = [...analysis.graph.parents.keys()].filter(isServerFn);
  const search = serverFns.length > 0 ? new Search(analysis) : null;
  return new Map(serverFns.map((fn) => [fn, (search as Search).accessTo(fn)]));
});

class Search {
  private readonly checks: BodyChecks;
  private readonly roleChecks: BodyChecks;
  private readonly looking: Reach;
  /** The routes, indexed by their handler and by each of their groups. */
  private readonly routes = new Map<Vertex, Omit<Page, "steps">[]>();

  constructor(private readonly analysis: ProgramAnalysis) {
    this.checks = bodyChecksOf(analysis);
    this.roleChecks = roleChecksOf(analysis);
    this.looking = analysis.graph.reach(
      (edge) => (edge.to === REQUEST || (mentions(edge) && builtinOf(edge)?.usesSession)) && !this.isLogged(edge.node),
      mentions,
    );
    for (const [index, route] of routesOf(analysis.names).entries())
      for (const code of [...route.groups, route.route.handler]) append(this.routes, code, { route, index });
  }

  accessTo(fn: FunctionNode): Access {
    const { graph } = this.analysis;
    // Only a call from browser code counts. A call from a route or another server fn does not expose the function to a
    // page.
    const tagsWithout = (isLeftOut: (edge: Edge) => boolean) => {
      const uses = graph.edgesTo(fn).filter((edge) => mentions(edge) && !isLeftOut(edge));
      const users = graph.reach(uses, (edge) => showsPage(edge) && !isServerFn(edge.to) && !isLeftOut(edge));
      return [...users.goals.keys()]
        .filter(isComponent)
        .flatMap((component) => graph.edgesTo(component).filter(showsPage));
    };
    const allTags = tagsWithout(() => false);
    const reachWithout = (isLeftOut: (edge: Edge) => boolean, tags = allTags) =>
      graph.reach(
        tags.filter((edge) => !isLeftOut(edge)),
        (edge) => showsPage(edge) && !isLeftOut(edge),
      );

    const mentioning = reachWithout(() => false);
    const isOff = (edge: Edge) => switchedOff(this.analysis, this.checks.conditions, mentioning, edge);
    const showing = reachWithout(isOff);
    const skipped = this.checksSkippedBy(fn);
    // Inside a component most conditions are on its data, so only one on a role counts, as in `{is_admin && <button/>}`.
    const isForRole = (edge: Edge) => isComponent(edge.from) && this.roleChecks.hides(edge);
    const openTags = skipped ? tagsWithout(isForRole) : allTags;
    const open = skipped ? reachWithout((edge) => isOff(edge) || skipped.hides(edge), openTags) : showing;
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
      isOnlyHidden: openTags.length === 0 && allTags.length > 0,
      looksAtCaller: this.looking.goals.has(fn),
      isOnErrorPage: errorPages.length > 0,
      unprotected: this.pagesOf(showing).filter(({ route }) => !counted.has(route)),
    };
  }

  /** To print or log who is calling checks nothing. */
  private isLogged(node: Node): boolean {
    const parent = parentsOf(this.analysis).get(node);
    if (!parent || parent.kind === "block" || parent.kind === "logical") return false;
    return builtinCalledBy(this.analysis, parent)?.reports === true || this.isLogged(parent);
  }

  /** The checks in the bodies of pages that this server fn does not make again, if there may be any. */
  private checksSkippedBy(fn: FunctionNode): BodyChecks | null {
    if (!this.looking.goals.has(fn)) return this.checks;
    if (writesUnderPickedId(this.analysis, fn)) return memberChecksOf(this.analysis);
    return ignoresRoles(this.analysis, fn) ? this.roleChecks : null;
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
