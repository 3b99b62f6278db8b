import type { Element, FunctionNode, Let, Node, State, Stmt, Style, TypeDef } from "../../syntax/ast.ts";
import { isNamedFunction } from "../../syntax/nodes.ts";
import { builtinOf, type Edge, isFunction, leadsToIntrinsic, type Reach, runs } from "../graph/graph.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { eachBoundName } from "../program/patterns.ts";
import { walkParts } from "../program/survey.ts";
import type { Binding, Declaration } from "../resolve/names.ts";
import { statementsInRunOrder } from "../resolve/run-order.ts";
import { evaluates, runsInPlace } from "./evaluation.ts";
import { isPublicEnv } from "./special-calls.ts";

export type Constant = Let | State;

/** A statement of a file's top level that other code can refer to. */
export type TopLevel = FunctionNode | Constant | TypeDef;

export const isConstant = (node: Node): node is Constant => node.kind === "let" || node.kind === "state";

export const statementsOf = ({ body }: FunctionNode): readonly Stmt[] => (body.kind === "block" ? body.body : [body]);

export function styleOf(fn: FunctionNode): Style | null {
  const [first] = statementsOf(fn);
  return first?.kind === "style" && (fn.form === "view" || fn.form === "component") ? first : null;
}

/** A short name that stays the same while the rest of the program changes. */
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** Which of a program's code goes to the browser, and which elements have a style. Empty without either. */
export class Pages {
  readonly components: readonly FunctionNode[];
  /** The components, and the views that have a style, each with the id that marks it in a page. */
  readonly parts = new Map<FunctionNode, string>();
  /** Each declaration that a component can reach, with one such component, for messages. */
  readonly browserCode = new Map<TopLevel, FunctionNode>();
  private readonly declarations = new Map<Binding, TopLevel>();
  private readonly scopes = new Map<Element, string>();
  private readonly browserNodes = new Set<Node>();
  private readonly differing: Reach;

  constructor(readonly analysis: ProgramAnalysis) {
    const { names, facts, graph } = analysis;
    this.differing = graph.reach((edge) => this.differsInBrowser(edge), runsInPlace);
    const statements = new Set(facts.views.length > 0 ? names.statements : []);
    this.components = facts.views.filter((fn) => fn.form === "component" && statements.has(fn));
    for (const fn of facts.views) if (fn.form === "component" || styleOf(fn)) this.addPart(fn);
    if (this.components.length === 0) return;
    for (const statement of statements) this.declare(statement);
    for (const component of this.components) this.browserCode.set(component, component);
    for (const [declaration, component] of this.browserCode) {
      this.eachSent(declaration, (node) => this.browserNodes.add(node));
      for (const used of this.usesOf(declaration))
        if (!this.browserCode.has(used)) this.browserCode.set(used, component);
    }
  }

  idOf(fn: FunctionNode): string {
    return this.parts.get(fn) as string;
  }

  /** The id of the view or component whose style matches the element. */
  scopeOf(element: Element): string | undefined {
    return this.scopes.get(element);
  }

  isBrowserCode(node: Node): boolean {
    return this.browserNodes.has(node);
  }

  /** The top-level statement that a name or a type refers to. */
  referentOf(node: Node): TopLevel | undefined {
    const { analysis } = this;
    if (node.kind === "namedType") return analysis.names.types.get(node.name);
    const meaning = node.kind === "name" ? analysis.meaningOf(node) : null;
    if (meaning?.kind === "type") return meaning.type;
    return meaning?.kind === "binding" ? this.declarations.get(meaning.binding) : undefined;
  }

  /** What the browser's copy of a declaration needs. */
  usesOf(declaration: TopLevel): TopLevel[] {
    const uses = new Set<TopLevel | undefined>();
    this.eachSent(declaration, (node) => uses.add(this.referentOf(node)));
    return [...uses].filter((used) => used !== undefined);
  }

  /** Visits the nodes that the browser's copy of a declaration is made from. */
  eachSent(declaration: TopLevel, visit: (node: Node) => void): void {
    if (declaration.kind === "function" ? declaration.server : this.isSentAsValue(declaration)) return;
    walkParts(this.analysis, declaration, (node) => {
      if (node.kind === "style") return false;
      visit(node);
      return true;
    });
  }

  /**
   * Whether a constant is sent as its value instead of its code, because the browser would compute another:
   * `let started = now()`.
   */
  isSentAsValue(declaration: TopLevel): boolean {
    return isConstant(declaration) && evaluates(this.analysis, declaration, this.differing);
  }

  private differsInBrowser(edge: Edge): unknown {
    if (!runs(edge) || isFunction(edge.to)) return runs(edge) && isFunction(edge.to) && edge.to.server;
    const { effects, where } = builtinOf(edge) ?? {};
    return (
      (effects?.length || where || leadsToIntrinsic(edge, "markdown", "t", "locale")) &&
      !isPublicEnv(this.analysis, edge.node)
    );
  }

  private declare(statement: Stmt): void {
    const add = (name: Declaration, topLevel: TopLevel) => {
      const binding = this.analysis.names.bindingOf(name);
      if (binding.declaration === name) this.declarations.set(binding, topLevel);
    };
    if (statement.kind === "let") eachBoundName(statement.pattern, 0, (name) => add(name, statement));
    else if (statement.kind === "state" || isNamedFunction(statement)) add(statement, statement);
  }

  private addPart(fn: FunctionNode): void {
    let id = shortHash(`${fn.at.file} ${fn.name}`);
    while ([...this.parts.values()].includes(id)) id = shortHash(id);
    this.parts.set(fn, id);
    if (styleOf(fn)?.global !== false) return;
    walkParts(this.analysis, fn.body, (node) => {
      if (node.kind === "element" && !node.view) this.scopes.set(node, id);
      return !(node.kind === "function" && node.form === "view");
    });
  }
}

/** What is sent to the browser, with the constants last, in the order in which the server works them out. */
export function browserDeclarations(pages: Pages): TopLevel[] {
  const inRunOrder = statementsInRunOrder(pages.analysis.names);
  const constants = inRunOrder.filter(isConstant).filter((constant) => pages.browserCode.has(constant));
  return [...[...pages.browserCode.keys()].filter((one) => !isConstant(one)), ...constants];
}
