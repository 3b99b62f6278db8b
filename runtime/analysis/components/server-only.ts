// Keeps server code and secrets out of what is sent to the browser.

import { isLaterServerBuiltin } from "../../builtins/core-names.ts";
import type { Builtin } from "../../builtins/declare.ts";
import type { Name, Node } from "../../syntax/ast.ts";
import type { Report } from "../../syntax/diagnostic.ts";
import { isComponent, isFunction, isVariable, mentions, type Vertex } from "../graph/graph.ts";
import { dottedName, isCall, withoutPipe } from "../program/calls.ts";
import { MAP } from "../program/kinds.ts";
import { calleeName, walkParts } from "../program/survey.ts";
import {
  componentServerConstant,
  componentServerOnly,
  componentServerVariable,
  componentToolQuestion,
} from "./catalogue.ts";
import { runsInPlace } from "./evaluation.ts";
import { isConstant, type Pages, type TopLevel } from "./pages.ts";
import { isPublicEnv } from "./special-calls.ts";

const staysOnServer = ({ where }: Builtin) => where !== undefined && where !== "browser";

export class ServerOnly {
  /** Names that were already checked as part of a larger call or field, such as `env` in `env("PUBLIC_URL")`. */
  private readonly judged = new Set<Node>();
  private serverAssigned: Set<Vertex> | null = null;

  constructor(private readonly pages: Pages) {}

  check(report: Report): void {
    const { pages } = this;
    for (const [declaration, { name }] of pages.browserCode) {
      // A constant may use the server. The mistake is reported where browser code reads it.
      if (isConstant(declaration)) continue;
      const where = [declaration.name ?? "", name ?? ""] as const;
      pages.eachSent(declaration, (node) => {
        const what = this.serverThing(node);
        if (what && pages.analysis.names.builtins.get(what)?.asks)
          report(componentToolQuestion(node.at, what, ...where));
        else if (what) report(componentServerOnly(node.at, what, ...where));
        if (node.kind !== "name") return;
        if (this.isServerVariable(node)) return report(componentServerVariable(node.at, node.name, ...where));
        const used = pages.referentOf(node);
        const source = used && isConstant(used) ? this.sourceOf(used, false, new Set()) : null;
        if (source) report(componentServerConstant(node.at, node.name, source, ...where));
      });
    }
  }

  /** The name of what the node uses, if only the server has that. Parents must be asked about before their children. */
  private serverThing(node: Node): string | null {
    const { analysis } = this.pages;
    if (node.kind === "reply") return "reply";
    if (isCall(node) && isPublicEnv(analysis, node)) this.judged.add(calleeName(node) as Name);
    const inner = withoutPipe(node);
    const dotted = dottedName(inner);
    if (dotted?.owner.kind === "name" && analysis.meaningOf(dotted.owner).kind === "module") {
      const member = analysis.memberOf(dotted.owner.name, dotted.name);
      this.judged.add(dotted.owner);
      if (inner.kind === "method") this.judged.add(inner.name);
      return member && staysOnServer(member) ? member.name : null;
    }
    if (inner.kind === "method" && analysis.kindsOf(inner.receiver) & MAP) {
      const method = analysis.meaningOf(inner.name);
      if (method.kind === "builtin" && isLaterServerBuiltin(method.builtin)) this.judged.add(inner.name);
    }
    if (node.kind !== "name" || this.judged.has(node)) return null;
    const meaning = analysis.meaningOf(node);
    const isServers =
      node.name === "request"
        ? meaning.kind !== "binding"
        : meaning.kind === "module"
          ? analysis.membersOf(node.name).some(staysOnServer)
          : meaning.kind === "builtin" && staysOnServer(meaning.builtin);
    return isServers ? node.name : null;
  }

  /**
   * The name of the server-only thing that a constant is computed from, if any. With `onServer`, the search enters
   * server fns too.
   */
  private sourceOf(declaration: TopLevel, onServer: boolean, seen: Set<TopLevel>): string | null {
    const { pages } = this;
    if (seen.has(declaration) || (declaration.kind === "function" && declaration.server && !onServer)) return null;
    seen.add(declaration);
    const inner = onServer || pages.isSentAsValue(declaration);
    let source: string | null = null;
    walkParts(pages.analysis, declaration, (node) => {
      const used = pages.referentOf(node);
      source ??= this.serverThing(node) ?? (node.kind === "name" && this.isServerVariable(node) ? node.name : null);
      source ??= used ? this.sourceOf(used, inner, seen) : null;
      return source === null && node.kind !== "style";
    });
    return source;
  }

  /** Whether server code assigns this top-level variable. If only handlers do, each page simply has its own copy. */
  private isServerVariable(node: Name): boolean {
    const binding = this.pages.analysis.bindingOf(node);
    if (!binding?.reassigned || binding.owner !== null || !this.pages.referentOf(node)) return false;
    this.serverAssigned ??= this.findServerAssigned();
    return this.serverAssigned.has(binding);
  }

  private findServerAssigned(): Set<Vertex> {
    const { analysis, browserCode, components } = this.pages;
    const { graph, names } = analysis;
    const waitsToBeCalled = (node: Node) =>
      browserCode.has(node as TopLevel) && node.kind === "function" && !node.server && !node.mcp;
    const sentLambdas = new Set<Node>([...browserCode.keys()].filter(isConstant).map(({ value }) => value));
    const entries = [
      ...names.files,
      ...[...graph.parents.keys()].filter((code) => !isFunction(code) || code.form === "route" || code.form === "test"),
      ...names.statements.filter((node) => node.kind === "function").filter((fn) => !waitsToBeCalled(fn)),
    ];
    const named = graph.reachedFrom(
      entries,
      (edge) => mentions(edge) && !isComponent(edge.to) && !(sentLambdas.has(edge.node) && !isVariable(edge.from)),
    );
    const drawn = graph.reachedFrom(components, runsInPlace);
    const assignments = graph.edges.filter(
      ({ label, from }) => label === "assign" && (named.has(from) || drawn.has(from)),
    );
    const redeclared = [...names.bindings].filter(([declaration, binding]) => binding.declaration !== declaration);
    return new Set([...assignments.map(({ to }) => to), ...redeclared.map(([, binding]) => binding)]);
  }
}
