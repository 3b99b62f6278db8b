import type {
  Binary,
  BinaryOperator,
  Expr,
  FunctionNode,
  Node,
  Param,
  Pattern,
  Pipe,
  Stage,
  Stmt,
  Type,
} from "../../syntax/ast.ts";
import { assignedValue } from "../../syntax/nodes.ts";
import { KnownDatabase } from "../database/known-database.ts";
import { RowFlow } from "../database/row-flow.ts";
import { append } from "../graph/graph.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, functionOf, isCall, moduleMemberOf } from "../program/calls.ts";
import {
  ANY,
  BOOL,
  binaryKinds,
  DEC,
  ERROR,
  FLOAT,
  FN,
  HTML,
  INT,
  isOnly,
  keptKinds,
  LIST,
  MAP,
  NULL,
  negatedKinds,
  STR,
} from "../program/kinds.ts";
import { walkParts } from "../program/survey.ts";
import type { Binding, Declaration } from "../resolve/names.ts";
import { builtinResult, callbackArguments, declaredResult } from "./builtin-types.ts";
import {
  fromWritten,
  itemType,
  type Lazy,
  lazy,
  NOTHING,
  ofKinds,
  restricted,
  type StaticType,
  UNKNOWN,
  union,
} from "./static-type.ts";

/** `x.error` and `x.message` read an error value, unless `x` is a row. */
const mayReadError = ({ kinds, stored }: StaticType, field: string) =>
  (field === "error" || field === "message") && (stored !== "row" || (kinds & ERROR) !== 0);

/** Infers the checker's types from literals, annotations, operators and builtins. Anything else is unknown. */
export class Typer {
  /** For each variable, the types of all the values assigned to it. */
  private readonly sources = new Map<Binding, Lazy[]>();
  /** The `x + e` of `x += e` or `x = x + e`, and the same of `-`. Its result depends on the variable itself. */
  private readonly updates = new Map<Binding, Binary[]>();
  private readonly known = new Map<Node | Binding, StaticType>();
  private readonly callbackParameters = new Map<Node, Lazy>();

  private readonly rows: RowFlow;

  constructor(
    readonly analysis: ProgramAnalysis,
    readonly database = new KnownDatabase(analysis),
  ) {
    this.rows = new RowFlow(analysis, database, {
      of: (node) => this.of(node as Stmt),
      callbackArguments: (call, index) => callbackArguments(this, call, index),
    });
    for (const file of analysis.names.files) walkParts(analysis, file, (node) => this.collect(node));
  }

  written(type: Type | null): StaticType {
    if (type?.kind !== "namedType")
      return type ? this.remembered(type, () => fromWritten(type, (inner) => this.written(inner))) : UNKNOWN;
    const definition = this.analysis.names.types.get(type.name);
    return definition ? this.remembered(definition, () => this.written(definition.type)) : UNKNOWN;
  }

  of(node: Stmt): StaticType {
    return this.remembered(node, () => (isCall(node) ? this.ofCall(this.analysis.callOf(node)) : this.ofOther(node)));
  }

  ofVariable(binding: Binding): StaticType {
    return this.remembered(binding, () => {
      const given = union((this.sources.get(binding) ?? [() => UNKNOWN]).map((source) => source()));
      const updates = this.updates.get(binding) ?? [];
      const grow = (kinds: number) =>
        updates.reduce((all, { operator, right }) => all | binaryKinds(operator, kinds, this.of(right).kinds), kinds);
      return updates.length === 0 ? given : ofKinds(grow(grow(given.kinds)));
    });
  }

  /** What a call gives. Any function may give an error value. */
  resultOf(fn: FunctionNode): StaticType {
    if (fn.result === null && fn.error === null) return this.rows.ofResult(fn, UNKNOWN);
    const error = { kinds: ERROR, payload: fn.error ? () => this.written(fn.error) : undefined };
    return this.rows.ofResult(fn, union([restricted(this.written(fn.result), ~ERROR), error]));
  }

  /** The type of what `for` binds in each iteration. */
  roundOf(source: StaticType): StaticType {
    return union([itemType(source), ofKinds((source.kinds & STR) | (source.kinds & MAP && LIST))]);
  }

  private remembered(key: Node | Binding, make: Lazy): StaticType {
    if (!this.known.has(key)) {
      // Store UNKNOWN first, so that a type which depends on itself does not recurse for ever.
      this.known.set(key, UNKNOWN);
      this.known.set(key, make());
    }
    return this.known.get(key) as StaticType;
  }

  private give(target: Declaration | Binding, source: Lazy): void {
    const binding = "id" in target ? target : this.analysis.names.bindingOf(target);
    append(this.sources, binding, source);
  }

  private collect(node: Node): void {
    const { analysis } = this;
    if (node.kind === "let") this.bind(node.pattern, () => this.of(node.value));
    else if (node.kind === "for") this.bind(node.pattern, () => this.roundOf(this.of(node.source)));
    else if (node.kind === "match") for (const arm of node.arms) this.bind(arm.pattern, () => this.of(node.subject));
    else if (node.kind === "state") this.give(node, () => this.rows.ofValue(node.value));
    else if (node.kind === "pathRest") this.give(node, () => ofKinds(STR));
    else if (node.kind === "pathParam")
      this.give(node, () => this.written({ kind: "kindType", name: node.type, at: node.at }));
    else if (node.kind === "function" && node.name !== null) this.give(node, () => ofKinds(FN));
    else if (node.kind === "param") this.give(node, () => this.ofParameter(node));
    else if (node.kind === "route" || node.kind === "group") {
      for (const pattern of [node.request, node.kind === "route" ? node.query : null])
        if (pattern) this.bind(pattern, () => UNKNOWN);
    } else if (node.kind === "assign") {
      const binding = analysis.variableOf(node.target);
      if (binding) this.assign(binding, assignedValue(node));
    } else if (isCall(node)) this.collectCallbacks(analysis.callOf(node));
  }

  /** In `map(rows, (row) => ...)`, the builtin gives `row` its type. */
  private collectCallbacks(call: CallShape): void {
    // Variables have no types yet, so only the receiver's kinds can tell whether an entry of a map is called instead.
    const receiver = call.receiver ? this.analysis.kindsOf(call.receiver) : 0;
    if (receiver & MAP && !(receiver & LIST)) return;
    for (const [index, arg] of call.args.entries()) {
      if (arg.kind !== "function") continue;
      const given = callbackArguments(this, call, index);
      if (!given) continue;
      for (const [at, param] of arg.params.entries()) this.callbackParameters.set(param, given[at] ?? (() => UNKNOWN));
    }
  }

  private ofParameter(param: Param): StaticType {
    const given = param.type ? undefined : this.callbackParameters.get(param);
    if (given) return given();
    const { owner } = this.analysis.names.bindingOf(param);
    const index = owner?.params.indexOf(param) ?? -1;
    const declared = this.written(param.type);
    return owner && index >= 0 ? this.rows.ofParameter(owner, index, declared) : declared;
  }

  private assign(binding: Binding, value: Expr): void {
    const isUpdate =
      value.kind === "binary" && "+-".includes(value.operator) && this.analysis.variableOf(value.left) === binding;
    if (isUpdate) append(this.updates, binding, value);
    else this.give(binding, () => this.of(value));
  }

  /** Records the types of the names that the pattern binds. Gives the type of the value that it matches. */
  private bind(pattern: Pattern, subject: Lazy): Lazy {
    switch (pattern.kind) {
      case "namePattern":
        this.give(pattern, subject);
        return subject;
      case "asPattern": {
        const yielded = this.bind(pattern.pattern, subject);
        this.give(pattern, yielded);
        return yielded;
      }
      case "literalPattern":
        return pattern.value.kind === "string" ? () => this.of(pattern.value) : subject;
      case "typePattern":
        return () => union([this.written(pattern.type), ofKinds(pattern.optional ? NULL : 0)]);
      case "orPattern": {
        const options = pattern.options.map((option) => this.bind(option, subject));
        return () => union(options.map((option) => option()));
      }
      case "repeatedPattern": {
        const item = this.bind(pattern.item, () => UNKNOWN);
        return () => ({ kinds: LIST, item });
      }
      case "listPattern":
        for (const item of pattern.items) this.bind(item, () => subject().item?.() ?? UNKNOWN);
        if (pattern.rest) this.bind(pattern.rest, () => restricted(subject(), LIST));
        return subject;
      case "mapPattern":
        for (const entry of pattern.entries) {
          const found = () =>
            entry.fallback ? UNKNOWN : entry.keys.reduce((map, key) => map.fields?.get(key)?.() ?? UNKNOWN, subject());
          const yielded = entry.pattern ? this.bind(entry.pattern, found) : found;
          if (entry.binds) this.give(entry, yielded);
        }
        return subject;
      case "wildcardPattern":
        return subject;
    }
  }

  /** Whether `x.f(a)` may call an entry of the map `x`. */
  mayCallEntry({ receiver, name }: CallShape): boolean {
    if (receiver === null) return false;
    const { kinds, fields } = this.of(receiver);
    return (kinds & MAP) !== 0 && (fields?.has(name) ?? true);
  }

  private ofCall(call: CallShape): StaticType {
    const { callee } = call;
    if (this.mayCallEntry(call)) return UNKNOWN;
    if (callee.kind === "builtin")
      return this.rows.ofBuiltinCall(callee.builtin, call, builtinResult(this, callee.builtin, call.args));
    if (callee.kind === "type")
      return union([
        this.written({ kind: "namedType", name: callee.name.name, at: call.at }),
        { kinds: ERROR, payload: () => ofKinds(STR) },
      ]);
    const fn = functionOf(callee);
    return fn ? this.resultOf(fn) : UNKNOWN;
  }

  private ofOperation(operator: BinaryOperator, left: StaticType, right: StaticType): StaticType {
    // An impossible operation is reported elsewhere. Its result is taken to be anything, so that no further errors
    // follow from it.
    const kinds = binaryKinds(operator, left.kinds, right.kinds) || ANY;
    return kinds === LIST ? { kinds, item: lazy(() => union([itemType(left), itemType(right)])) } : ofKinds(kinds);
  }

  private ofOther(node: Exclude<Stmt, Stage | Pipe>): StaticType {
    switch (node.kind) {
      case "string":
        return { kinds: STR, texts: [node.value] };
      case "name": {
        const meaning = this.analysis.meaningOf(node);
        if (meaning.kind === "binding") return this.ofVariable(meaning.binding);
        if (meaning.kind === "builtin" && meaning.builtin.imported) return UNKNOWN;
        return meaning.kind === "builtin" || meaning.kind === "type" ? ofKinds(FN) : UNKNOWN;
      }
      case "list": {
        const items = () =>
          node.items.map((item) => (item.kind === "spread" ? itemType(this.of(item.value)) : this.of(item)));
        return { kinds: LIST, item: node.items.length > 0 ? lazy(() => union(items())) : undefined };
      }
      case "map": {
        const entries = node.entries.filter((entry) => entry.kind === "entry");
        const extended = entries.length < node.entries.length && this.rows.ofExtendedRow(node);
        if (extended) return extended;
        const isWhole = entries.length > 0 && entries.length === node.entries.length;
        return {
          kinds: MAP,
          fields: isWhole ? new Map(entries.map(({ key, value }) => [key, () => this.of(value)])) : undefined,
        };
      }
      case "function":
        return ofKinds(node.name === null ? FN : NULL);
      case "unary":
        return ofKinds(node.operator === "!" ? BOOL : negatedKinds(this.of(node.operand).kinds) || ANY);
      case "binary":
        if (node.operator === "..") return { kinds: LIST, item: () => ofKinds(INT) };
        return this.ofOperation(node.operator, this.of(node.left), this.of(node.right));
      case "logical":
        return union([restricted(this.of(node.left), keptKinds(node.operator)), this.of(node.right)]);
      case "index": {
        const target = this.of(node.target);
        const column = target.stored === "row" && node.index.kind === "string" && target.fields?.get(node.index.value);
        if (column) return union([column(), ofKinds(target.kinds & NULL)]);
        return isOnly(target.kinds, LIST | STR | NULL | ERROR) && target.kinds & (LIST | STR)
          ? union([itemType(target), ofKinds((target.kinds & STR) | NULL)])
          : UNKNOWN;
      }
      case "field": {
        const member = moduleMemberOf(this.analysis, node);
        if (member) return "constant" in member ? declaredResult(this, member) : ofKinds(FN);
        const target = this.of(node.target);
        const field = target.kinds & MAP ? target.fields?.get(node.name)?.() : undefined;
        if (field && isOnly(target.kinds, MAP | NULL | ERROR) && !mayReadError(target, node.name))
          return union([field, ofKinds(target.kinds & NULL)]);
        return node.name === "len" && !(target.kinds & (MAP | NULL)) ? ofKinds(INT) : UNKNOWN;
      }
      case "try":
        return restricted(this.of(node.value), ~ERROR);
      case "block":
        return node.body.some((one) => this.of(one).kinds === 0)
          ? NOTHING
          : node.body.length > 0
            ? this.of(node.body[node.body.length - 1])
            : ofKinds(NULL);
      case "if":
      case "ternary":
        return union([this.of(node.whenTrue), node.whenFalse ? this.of(node.whenFalse) : ofKinds(NULL)]);
      case "match":
        return union(node.arms.map((arm) => this.of(arm.body)));
      case "while":
        return node.condition.kind === "bool" && node.condition.value ? NOTHING : ofKinds(NULL);
      case "for":
        return { kinds: LIST, item: () => this.of(node.body) };
      case "element":
        return node.view ? UNKNOWN : ofKinds(HTML);
      case "invalid":
        return UNKNOWN;
      case "bool":
        return ofKinds(BOOL);
      case "int":
        return ofKinds(INT);
      case "float":
        return ofKinds(FLOAT);
      case "dec":
        return ofKinds(DEC);
      case "template":
        return ofKinds(STR);
      case "return":
      case "reply":
        return NOTHING;
      case "null":
      case "assign":
      case "let":
      case "state":
      case "style":
      case "typedef":
      case "use":
      case "route":
      case "group":
      case "test":
        return ofKinds(NULL);
    }
  }
}
