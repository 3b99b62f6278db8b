import type { Builtin } from "../../builtins/declare.ts";
import type { Expr, Node } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "./analysis.ts";
import { type CallShape, isCall } from "./calls.ts";
import { FN, MAP, typeKinds } from "./kinds.ts";
import { signatureOf } from "./signatures.ts";
import { calleeName, eachPart } from "./survey.ts";

// Only code that may wait is emitted as a generator, which costs several times what a plain call does.

/** What surely may wait. */
const WAITING = Symbol("waiting");
/** A function value that is not known where it is called: any of those that escape. */
const UNKNOWN = Symbol("unknown function");
/** The defaults of all record fields. */
export const DEFAULTS = Symbol("defaults");
/** Finding the request's locale, which may run the rule given to `locale_from`. */
export const LOCALE = Symbol("locale");

const WAITS_WITH = { always: WAITING, "with-callback": UNKNOWN, "with-locale": LOCALE };

type Code = Node | symbol;

/** The functions, files and groups that may wait. */
export function findWaits(analysis: ProgramAnalysis): ReadonlySet<Code> {
  const callers = new Map<Code, Code[]>();
  const calls = (caller: Code, callee: Code | null) => {
    if (callee === null) return;
    const known = callers.get(callee);
    if (known) known.push(caller);
    else callers.set(callee, [caller]);
  };
  /** Functions in a position from which they cannot reach an unknown call. */
  const contained = new Set<Node>();

  const builtinCode = ({ waits }: Builtin) => (waits ? WAITS_WITH[waits] : null);

  /** What calling the expression's value runs: undefined if that is not known, null if it cannot wait. */
  const codeOf = (node: Expr): Code | null | undefined => {
    const fn = analysis.namedFunctionOf(node) ?? analysis.lambdaOf(node);
    if (fn) return fn;
    const owner = node.kind === "field" ? node.target : node;
    if (owner.kind !== "name") return undefined;
    const meaning = analysis.meaningOf(owner);
    if (node.kind === "field") {
      const member = meaning.kind === "module" ? analysis.memberOf(owner.name, node.name) : undefined;
      return member && builtinCode(member);
    }
    return meaning.kind === "builtin" ? builtinCode(meaning.builtin) : meaning.kind === "type" ? DEFAULTS : undefined;
  };
  const callsValue = (caller: Code, value: Expr) => {
    const code = codeOf(value);
    calls(caller, code === undefined ? UNKNOWN : code);
  };

  const visitCall = (caller: Code, { node, callee, receiver, args }: CallShape) => {
    const name = calleeName(node);
    if (name) contained.add(name);
    const mayCallEntry = receiver !== null && (analysis.kindsOf(receiver) & MAP) !== 0;
    if (mayCallEntry) calls(caller, UNKNOWN);
    if (callee.kind === "function") calls(caller, callee.fn);
    if (callee.kind === "type") calls(caller, DEFAULTS);
    if (callee.kind === "value") callsValue(caller, callee.expression);
    if (callee.kind !== "builtin") return;
    const { builtin } = callee;
    if (builtin.lendsFunctions) calls(UNKNOWN, WAITING);
    if (builtin.waits !== "with-callback") calls(caller, builtinCode(builtin));
    const params = signatureOf(builtin).params ?? [];
    args.forEach((arg, index) => {
      const type = (params[index] ?? params.at(-1))?.type;
      if (!type || !(typeKinds(type) & analysis.kindsOf(arg) & FN)) return;
      if (builtin.waits) callsValue(caller, arg);
      const isCallback = !(type.kind === "kindType" && type.name === "any");
      if (isCallback && !mayCallEntry) contained.add(arg);
    });
  };

  const visitValue = (node: Expr) => {
    const meaning = node.kind === "name" ? analysis.meaningOf(node) : null;
    const owner = node.kind === "field" && node.target.kind === "name" ? node.target : null;
    if (owner && analysis.meaningOf(owner).kind === "module") contained.add(owner);
    const member = owner && node.kind === "field" ? analysis.memberOf(owner.name, node.name) : undefined;
    if (member?.lendsFunctions || (meaning?.kind === "builtin" && meaning.builtin.lendsFunctions))
      calls(UNKNOWN, WAITING);
    if (contained.has(node)) return;
    if (meaning?.kind === "module") calls(UNKNOWN, WAITING);
    // A function's name that is assigned to is no longer known to hold that function.
    const declaration = meaning?.kind === "binding" ? meaning.binding.declaration : null;
    calls(UNKNOWN, declaration?.kind === "function" ? declaration : (codeOf(node) ?? null));
  };

  const visit = (node: Node, caller: Code): void => {
    let inner = caller;
    if (isCall(node)) {
      const call = analysis.callOf(node);
      const stage = node.kind === "pipe" ? node.stage : node;
      if (stage.kind === "method" && call.receiver === null) contained.add(stage.receiver);
      visitCall(caller, call);
    } else if (node.kind === "name" || node.kind === "field") {
      visitValue(node);
    } else if (node.kind === "function") {
      if (node.form === "lambda") visitValue(node);
      if (node.server && analysis.side === "browser") calls(node, WAITING);
      inner = node;
    } else if (node.kind === "let") {
      const binding = node.pattern.kind === "namePattern" ? analysis.names.bindingOf(node.pattern) : null;
      if (node.value.kind === "function" && !binding?.reassigned && binding) contained.add(node.value);
    } else if (node.kind === "element" && node.view) {
      contained.add(node.view);
      callsValue(caller, node.view);
    } else if (node.kind === "namedType" || node.kind === "recordType") {
      calls(caller, DEFAULTS);
    } else if (node.kind === "use") {
      calls(caller, analysis.names.fileOf(node));
    } else if (node.kind === "typedef") {
      inner = DEFAULTS;
    } else if (node.kind === "route" || node.kind === "group") {
      inner = node.kind === "route" ? node.handler : node;
      if (typeof caller !== "symbol" && caller.kind === "group") calls(inner, caller);
    }
    eachPart(analysis, node, (part) => visit(part, inner));
  };
  for (const file of analysis.names.files) visit(file, file);

  if (analysis.side === "browser" || analysis.names.loaded.interactive) calls(UNKNOWN, WAITING);

  // A page is told its locale when it loads.
  const mayHaveRule = analysis.facts.builtins.has("locale_from") || analysis.names.loaded.interactive;
  if (analysis.side === "server" && mayHaveRule) calls(LOCALE, WAITING);

  const waiting = new Set<Code>([WAITING]);
  for (const code of waiting) for (const caller of callers.get(code) ?? []) waiting.add(caller);
  return waiting;
}
