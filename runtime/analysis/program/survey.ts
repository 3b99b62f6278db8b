import type { Builtin } from "../../builtins/declare.ts";
import { type Intrinsic, intrinsicOf } from "../../builtins/intrinsics.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Assign, Entry, FunctionNode, Name, Node, SourceFile } from "../../syntax/ast.ts";
import { eachChild } from "../../syntax/walk.ts";
import type { Binding } from "../resolve/names.ts";
import { type CallShape, isCall, moduleMemberOf, withoutPipe } from "./calls.ts";
import type { Lookup } from "./lookup.ts";
import { keepsCallback } from "./signatures.ts";

/** What one walk over the program shows. Code for a feature that the program lacks is not emitted. */
export class Survey {
  answersRequests = false;
  /** Whether the program names a builtin that keeps a function to run later, as `schedule` does. */
  runsWorkLater = false;
  /** Whether the program has a `fn mcp` of any kind. */
  hasTools = false;
  hasResources = false;
  usesDatabase = false;
  /** Whether the program names a builtin that declares `needsDepth`. */
  needsDepth = false;
  /** Some function, route or group has a `with`. */
  narrowsEffects = false;
  /** Some capitalised tag names a variable, so function values must carry their parameters' names. */
  hasVariableTags = false;
  hasComputedDefaults = false;
  /** The builtins of `builtins/intrinsics.ts` that the program names. */
  readonly intrinsics = new Set<Intrinsic>();
  readonly usedAsValue = new Set<FunctionNode>();
  readonly usedAsTag = new Set<FunctionNode>();
  readonly readsRequest = new Set<FunctionNode>();
  /** Top-level variables that are used from anywhere but their own file's top level. */
  readonly shared = new Set<Binding>();
  readonly fieldsRead = new Map<Binding, Set<string>>();
  readonly assignments: Assign[] = [];
  /** The targets of assignments to a variable that outlives the call of the function that assigns it. */
  readonly assignedFromInside = new Set<Node>();
  /** Views and components, wherever they are declared. */
  readonly views: FunctionNode[] = [];
  /** The entries of all map literals. */
  readonly entries: Entry[] = [];
  /**
   * The builtins that the program can get as entries of a map, by key. Once it uses `db.connect`, the key `exec` may be
   * `db.exec`.
   */
  readonly lent = new Map<string, Builtin>();

  /** Whether the function can be called through a function value, and so with arguments of any kind. */
  isValue(fn: FunctionNode): boolean {
    return fn.name === null || fn.mcp !== null || fn.server || this.usedAsValue.has(fn);
  }
}

/** Like `eachChild`, except that a group's middleware `auth` is visited as the pipe `request | auth`. */
export function eachPart(analysis: Lookup, node: Node, visit: (part: Node) => void): void {
  if (node.kind === "pipe") {
    visit(node.input);
    eachChild(node.stage, visit);
  } else if (node.kind === "group") {
    analysis.middlewareOf(node).forEach(visit);
    eachChild(node, (child) => node.middleware.some((stage) => stage === child) || visit(child));
  } else {
    eachChild(node, visit);
  }
}

/** Where a node stands. */
export interface Surroundings {
  readonly parent: Node | null;
  /** The innermost function, route body or lambda. */
  readonly fn: FunctionNode | null;
  /** The innermost component. */
  readonly component: FunctionNode | null;
}

/** Like `walk`, but through `eachPart`. Returning `false` skips a node's inside. */
export function walkParts(analysis: Lookup, root: Node, visit: (node: Node, around: Surroundings) => unknown): void {
  const enter = (node: Node, around: Surroundings): void => {
    if (visit(node, around) === false) return;
    const fn = node.kind === "function" ? node : around.fn;
    const inside = { parent: node, fn, component: fn?.form === "component" ? fn : around.component };
    eachPart(analysis, node, (part) => enter(part, inside));
  };
  enter(root, { parent: null, fn: null, component: null });
}

const SEPARATE_CODE = new Set(["function", "route", "group", "typedef"]);

export function survey(analysis: Lookup): Survey {
  const facts = new Survey();
  facts.narrowsEffects = analysis.names.loaded.interactive;
  facts.usesDatabase = analysis.names.loaded.interactive;
  const called = new Set<Node>();

  const noteLent = (builtin: Builtin | null) => {
    const module = builtin?.givesMembersOf;
    for (const member of module ? analysis.membersOf(module) : []) facts.lent.set(member.name.split(".")[1], member);
  };

  const useName = (node: Name, topLevelOf: SourceFile | null, outermost: FunctionNode | null) => {
    const meaning = analysis.meaningOf(node);
    const intrinsic = meaning.kind === "builtin" && intrinsicOf(meaning.builtin);
    if (intrinsic) facts.intrinsics.add(intrinsic);
    const named =
      meaning.kind === "module" ? analysis.membersOf(node.name) : meaning.kind === "builtin" ? [meaning.builtin] : [];
    facts.usesDatabase ||= named.some(({ effects }) => effects?.includes("db"));
    facts.runsWorkLater ||= named.some(keepsCallback);
    facts.needsDepth ||= named.some(({ needsDepth }) => needsDepth);
    if (meaning.kind === "request" && outermost) facts.readsRequest.add(outermost);
    if (meaning.kind !== "binding") return;
    const { binding } = meaning;
    if (binding.owner === null && binding.declaration.at.file !== topLevelOf?.path) facts.shared.add(binding);
    if (binding.declaration.kind === "function" && (binding.reassigned || !called.has(node)))
      facts.usedAsValue.add(binding.declaration);
  };

  let innermost: FunctionNode | null = null;
  const visit = (node: Node, topLevelOf: SourceFile | null, outermost: FunctionNode | null): void => {
    if (node.kind === "name") useName(node, topLevelOf, outermost);
    else if (node.kind === "assign") {
      facts.assignments.push(node);
      if (analysis.bindingOf(node.target)?.owner !== innermost) facts.assignedFromInside.add(node.target);
    } else if (node.kind === "entry") facts.entries.push(node);
    else if (node.kind === "route") facts.answersRequests = true;
    else if (node.kind === "recordField")
      facts.hasComputedDefaults ||=
        node.constraints.length > 0 || (node.fallback !== null && !("value" in node.fallback));
    else if (node.kind === "group") facts.narrowsEffects ||= node.effects !== null;
    else if (node.kind === "function") {
      facts.answersRequests ||= node.mcp !== null || node.server;
      facts.hasTools ||= node.mcp !== null;
      facts.hasResources ||= node.mcp?.kind === "resource";
      if (node.form === "view" || node.form === "component") facts.views.push(node);
      facts.narrowsEffects ||= node.effects !== null;
    } else if (node.kind === "element" && node.view) {
      const view = analysis.namedFunctionOf(node.view);
      if (view) facts.usedAsTag.add(view);
      else facts.hasVariableTags = true;
      called.add(node.view);
    } else if (node.kind === "field") {
      noteLent(moduleMemberOf(analysis, node));
      const binding = analysis.bindingOf(node.target);
      if (binding) getOrAdd(facts.fieldsRead, binding, () => new Set<string>()).add(node.name);
    } else if (isCall(node)) {
      const name = calleeName(node);
      if (name) called.add(name);
      const { callee } = analysis.callOf(node);
      if (callee.kind === "builtin") noteLent(callee.builtin);
    }
    const inner = SEPARATE_CODE.has(node.kind) ? null : topLevelOf;
    const around = innermost;
    if (node.kind === "function") innermost = node;
    eachPart(analysis, node, (part) => visit(part, inner, outermost ?? (node.kind === "function" ? node : null)));
    innermost = around;
  };
  for (const file of analysis.names.files) visit(file, file, null);
  return facts;
}

/** The name that a call is made through, if it has one. */
export function calleeName(node: CallShape["node"]): Name | null {
  const call = withoutPipe(node);
  if (call.kind === "template") return call.tag;
  if (call.kind === "method") return call.name;
  return call.callee.kind === "name" ? call.callee : null;
}
