import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { Attribute, Element, Expr, FunctionNode, Node, State, Style } from "../../syntax/ast.ts";
import type { Report } from "../../syntax/diagnostic.ts";
import { isWithin } from "../../syntax/walk.ts";
import { isBlockedPath } from "../../values/blocked-names.ts";
import { type Edge, isFunction, leadsToIntrinsic, type Reach, runs } from "../graph/graph.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { containsNode } from "../program/contents.ts";
import { eachBoundName } from "../program/patterns.ts";
import { type Surroundings, walkParts } from "../program/survey.ts";
import type { Binding } from "../resolve/names.ts";
import * as problems from "./catalogue.ts";
import { boundName, eventOf, isControlAttribute } from "./controls.ts";
import { edgesIn, runsInPlace } from "./evaluation.ts";
import { Pages, statementsOf, styleOf } from "./pages.ts";
import { ServerOnly } from "./server-only.ts";
import { liveCallOf } from "./special-calls.ts";
import { stateOf } from "./states.ts";

const DOTTED_PATH = /^[\p{L}_$][\p{L}\p{N}_$]*(\.[\p{L}\p{N}_$]+)*$/u;
const MODIFIER = /\.(prevent|stop|once|self|capture|passive|enter|esc|escape|debounce|outside|window)\b/;

const waitsInBrowser = (edge: Edge) =>
  runs(edge) && (isFunction(edge.to) ? edge.to.server : leadsToIntrinsic(edge, "ask", "markdown"));

/**
 * The rules of components. No page can be made without them, so they hold under `--no-check` too; `isAlone` says that
 * the rest of the checker is not running.
 */
export function checkComponents(analysis: ProgramAnalysis, report: Report, isAlone = false): void {
  const pages = new Pages(analysis);
  const rules = new Rules(pages, report, isAlone);
  for (const file of analysis.names.files) walkParts(analysis, file, (node, around) => rules.check(node, around));
  new ServerOnly(pages).check(report);
}

class Rules {
  private readonly analysis: ProgramAnalysis;
  private readonly liveStates = new Set<Node>();
  private readonly waiting: Reach;

  constructor(
    private readonly pages: Pages,
    private readonly report: Report,
    private readonly isAlone: boolean,
  ) {
    this.analysis = pages.analysis;
    this.waiting = this.analysis.graph.reach(waitsInBrowser, runsInPlace);
  }

  check(node: Node, { fn, component }: Surroundings): void {
    if (node.kind === "function") this.function(node);
    else if (node.kind === "state") this.state(node, component);
    else if (node.kind === "style") this.style(node, fn);
    else if (node.kind === "element") this.element(node);
    else if (isCall(node)) this.call(this.analysis.callOf(node), component);
  }

  private function(fn: FunctionNode): void {
    const { report } = this;
    const name = fn.name ?? "";
    if (fn.form !== "component") return;
    if (!this.pages.components.includes(fn)) report(problems.componentNested(fn.nameAt, name));
    for (const param of fn.params) {
      if (param.name === "key") report(problems.componentKeyParameter(param.nameAt, name));
      this.refuseWaits(param, name);
    }
    for (const statement of statementsOf(fn)) {
      if (statement.kind === "assign" && statement.target.kind === "name") {
        report(problems.componentBodyAssignment(statement.at, statement.target.name));
      }
      const drawn = statement.kind === "state" ? (liveCallOf(this.analysis, statement.value)?.args ?? []) : [statement];
      for (const node of drawn) this.refuseWaits(node, name);
    }
    this.warnOfAssignedLets(fn);
  }

  /** As in `let sum = 0; for n in numbers { sum += n }; <p>{sum}</p>`, which is right only until `numbers` changes. */
  private warnOfAssignedLets(fn: FunctionNode): void {
    const { analysis } = this;
    const statements = statementsOf(fn);
    const changing = new Set<Binding | null>(fn.params.map((param) => analysis.names.bindingOf(param)));
    const lets = new Set<Binding | null>();
    const reads = (node: Node, test: (binding: Binding | null) => boolean) =>
      containsNode(analysis, node, (inner) => inner.kind === "name" && test(analysis.bindingOf(inner)));
    for (const [index, statement] of statements.entries()) {
      const runsAgain = reads(statement, (binding) => changing.has(binding));
      if (statement.kind === "state") changing.add(analysis.names.bindingOf(statement));
      else if (statement.kind === "let") {
        eachBoundName(statement.pattern, 0, (name) =>
          (runsAgain ? changing : lets).add(analysis.names.bindingOf(name)),
        );
      } else if (runsAgain && statement.kind !== "assign") {
        containsNode(analysis, statement, (node) => {
          const variable = node.kind === "assign" ? analysis.bindingOf(node.target) : null;
          const isReadLater = () =>
            statements.slice(index + 1).some((later) => reads(later, (one) => one === variable));
          if (variable && lets.has(variable) && isReadLater()) {
            this.report(problems.componentLetAssigned(node.at, variable.name));
          }
        });
      }
    }
  }

  private refuseWaits(root: Node, component: string): void {
    for (const edge of edgesIn(this.analysis, root)) {
      const waited = this.waiting.through(edge)?.to;
      if (waited && "name" in waited && !liveCallOf(this.analysis, edge.node as Expr))
        this.report(problems.componentWaitsToDraw(edge.node.at, `${waited.name}`, component));
    }
  }

  private state(node: State, component: FunctionNode | null): void {
    if (!component) this.report(problems.stateOutsideComponent(node.nameAt, node.name));
    else if (!statementsOf(component).includes(node)) this.report(problems.stateNested(node.nameAt, node.name));
    this.liveStates.add(node.value);
  }

  private style(node: Style, fn: FunctionNode | null): void {
    if (!fn || styleOf(fn) !== node) this.report(problems.styleMisplaced(node.at));
    const readsInstance = (inner: Node) => {
      const binding = inner.kind === "name" ? this.analysis.bindingOf(inner) : null;
      if (!binding?.owner || isWithin(binding.declaration, node)) return false;
      this.report(problems.styleNotConstant(inner.at, binding.name));
      return true;
    };
    containsNode(this.analysis, node.value, readsInstance, true);
  }

  private element(node: Element): void {
    const view = node.view && this.analysis.namedFunctionOf(node.view);
    for (const attribute of node.attributes) {
      if (attribute.kind !== "attribute") continue;
      const { name, at } = attribute;
      if (boundName(attribute) !== null) this.binding(node, attribute);
      else if (!node.view && MODIFIER.test(eventOf(attribute) ?? "")) this.report(problems.eventModifier(at, name));
      else if (
        this.isAlone &&
        view?.form === "component" &&
        ![...view.params, { name: "key" }].some((one) => one.name === name)
      ) {
        this.report(problems.componentUnknownProp(at, name, node.tag));
      }
    }
  }

  private binding(node: Element, attribute: Attribute): void {
    const { name, at, value } = attribute;
    const variable = this.analysis.variableOf(value);
    if (node.view || !isControlAttribute(node, boundName(attribute) as string)) {
      this.report(problems.bindAttribute(at, name, node.tag));
    } else if (!variable?.owner || variable.declaration.kind === "param") {
      this.report(problems.bindTarget(at, name));
    }
  }

  private call({ node, callee, args, at, name }: CallShape, component: FunctionNode | null): void {
    const { analysis, report } = this;
    if (callee.kind === "function" && callee.fn.form === "component") report(problems.componentCalled(at, name));
    if (callee.kind !== "builtin") return;
    const [first] = args;
    if (isIntrinsic(callee, "waiting") && !(first && stateOf(analysis, first))) report(problems.waitingArgument(at));
    if (isIntrinsic(callee, "js", "js_new", "js_has")) {
      if (first?.kind !== "string" || !DOTTED_PATH.test(first.value)) report(problems.jsName(at, name));
      else if (isBlockedPath(first.value)) report(problems.jsBlocked(at, first.value));
    }
    const live = component && liveCallOf(analysis, node);
    if (!live) return;
    const given = args[args.length - live.args.length - 1];
    if (!this.liveStates.has(node)) report(problems.liveMisplaced(at));
    else if (!live.loader) report(problems.liveLoader(at, given?.kind === "name" ? given.name : null));
    else if (live.spacing === null) report(problems.liveOptions(at));
  }
}
