import { getOrAdd } from "../../context/maps.ts";
import type { Expr, For, FunctionNode, Node, Param, Pattern, Stmt } from "../../syntax/ast.ts";
import { arithmeticOf } from "../../syntax/nodes.ts";
import type { Binding } from "../resolve/names.ts";
import { type CallShape, isCall } from "./calls.ts";
import {
  ANY,
  BIG,
  BOOL,
  binaryKinds,
  builtinKinds,
  DEC,
  ERROR,
  FLOAT,
  FN,
  HTML,
  INT,
  isOnly,
  type Kinds,
  keptKinds,
  LIST,
  MAP,
  NULL,
  negatedKinds,
  SMALL,
  STR,
  typeKinds,
} from "./kinds.ts";
import type { Lookup } from "./lookup.ts";
import { eachBoundName } from "./patterns.ts";
import { eachPart, type Survey } from "./survey.ts";

/** A place whose kinds are inferred: a variable, the arguments given for a parameter, or a function's result. */
type Cell = Binding | Param | FunctionNode;

const PLAIN_KINDS: Partial<Record<Node["kind"], Kinds>> = {
  null: NULL,
  bool: BOOL,
  float: FLOAT,
  dec: DEC,
  string: STR,
  template: STR,
  list: LIST,
  map: MAP,
  while: NULL,
  reply: 0,
};

/**
 * A `for` counter that starts within this distance of 0 would take years to leave the safe integers, so it needs no
 * check.
 */
const FAR_FROM_UNSAFE = 2n ** 52n;

/**
 * Infers the kinds of every expression in the program, to a fixed point. Each cell starts with no kinds and only gains
 * some. When it does, the top-level statements that read it are inferred again.
 */
export class Inference {
  private readonly expressions = new Map<Node, Kinds>();
  readonly rounds = new Map<For, Kinds>();
  private readonly cells = new Map<Cell, Kinds>();
  private readonly readers = new Map<Cell, Set<Stmt>>();
  private readonly pending = new Set<Stmt>();
  private statement: Stmt | null = null;
  private fn: FunctionNode | null = null;

  constructor(
    private readonly analysis: Lookup,
    private readonly facts: Survey,
  ) {}

  run(): void {
    for (const file of this.analysis.names.files) for (const statement of file.body) this.pending.add(statement);
    for (const statement of this.pending) {
      this.pending.delete(statement);
      this.statement = statement;
      this.infer(statement);
    }
  }

  of(node: Node): Kinds {
    return this.expressions.get(node) ?? ANY;
  }

  known(cell: Cell): Kinds {
    return "cell" in cell ? ANY : (this.cells.get(cell) ?? 0);
  }

  private read(cell: Cell): Kinds {
    getOrAdd(this.readers, cell, () => new Set<Stmt>()).add(this.statement as Stmt);
    return this.known(cell);
  }

  private grow(cell: Cell, kinds: Kinds): void {
    if (isOnly(kinds, this.known(cell))) return;
    this.cells.set(cell, this.known(cell) | kinds);
    for (const reader of this.readers.get(cell) ?? []) this.pending.add(reader);
  }

  private bind(pattern: Pattern, kinds: Kinds): void {
    eachBoundName(pattern, kinds, (name, bound) => this.grow(this.analysis.names.bindingOf(name), bound));
    this.inferParts(pattern);
  }

  private giveResult(kinds: Kinds): void {
    const { fn } = this;
    if (fn) this.grow(fn, fn.result ? kinds & (typeKinds(fn.result, this.analysis.names.types) | ERROR) : kinds);
  }

  private inferParts(node: Node): void {
    eachPart(this.analysis, node, (part) => this.infer(part));
  }

  private infer(node: Node): Kinds {
    const kinds = isCall(node) ? this.inferCall(this.analysis.callOf(node)) : this.inferOther(node);
    this.expressions.set(node, kinds);
    return kinds;
  }

  private inferOther(node: Node): Kinds {
    const { analysis } = this;
    switch (node.kind) {
      case "int":
        return Number.isSafeInteger(Number(node.value)) ? SMALL : BIG;
      case "name": {
        const binding = analysis.bindingOf(node);
        return binding ? this.read(binding) : ANY;
      }
      case "let":
        this.bind(node.pattern, this.infer(node.value));
        return NULL;
      case "state":
        // The page may write a state back, with a value of any kind.
        this.infer(node.value);
        this.grow(analysis.names.bindingOf(node), ANY);
        return NULL;
      case "attribute": {
        const bound = node.name.startsWith("bind:") ? analysis.variableOf(node.value) : null;
        if (bound) this.grow(bound, ANY);
        break;
      }
      case "pathParam":
      case "pathRest":
        this.grow(analysis.names.bindingOf(node), ANY);
        return NULL;
      case "route":
      case "group":
        if (node.request) this.bind(node.request, MAP);
        if (node.kind === "route" && node.query) this.bind(node.query, MAP);
        break;
      case "function":
        return this.inferFunction(node);
      case "assign": {
        const [before, value] = [this.infer(node.target), this.infer(node.value)];
        const binding = analysis.variableOf(node.target);
        const after = node.operator === "=" ? value : binaryKinds(arithmeticOf(node.operator), before, value);
        if (binding) this.grow(binding, after);
        return NULL;
      }
      case "unary": {
        const kinds = this.infer(node.operand);
        return node.operator === "!" ? BOOL : negatedKinds(kinds);
      }
      case "binary":
        return binaryKinds(node.operator, this.infer(node.left), this.infer(node.right));
      case "logical":
        return (this.infer(node.left) & keptKinds(node.operator)) | this.infer(node.right);
      case "index": {
        const target = this.infer(node.target);
        this.infer(node.index);
        return isOnly(target, STR | NULL) ? STR | NULL : ANY;
      }
      case "field":
        return this.infer(node.target) & (MAP | NULL) || node.name !== "len" ? ANY : SMALL;
      case "try": {
        const kinds = this.infer(node.value);
        this.giveResult(kinds & ERROR);
        return kinds & ~ERROR;
      }
      case "return":
        this.giveResult(node.value ? this.infer(node.value) : NULL);
        return 0;
      case "block":
        return node.body.reduce((_, statement) => this.infer(statement), NULL);
      case "if":
      case "ternary":
        this.infer(node.condition);
        return this.infer(node.whenTrue) | (node.whenFalse ? this.infer(node.whenFalse) : NULL);
      case "match": {
        const subject = this.infer(node.subject);
        return node.arms.reduce((kinds, { pattern, guard, body }) => {
          this.bind(pattern, subject);
          if (guard) this.infer(guard);
          return kinds | this.infer(body);
        }, 0);
      }
      case "for":
        this.rounds.set(node, this.inferRounds(node.source));
        this.bind(node.pattern, this.rounds.get(node) as Kinds);
        this.infer(node.body);
        return LIST;
      case "element": {
        this.inferParts(node);
        const view = node.view && analysis.namedFunctionOf(node.view);
        return view ? this.read(view) : node.view ? ANY : HTML;
      }
    }
    this.inferParts(node);
    return PLAIN_KINDS[node.kind] ?? ANY;
  }

  private inferRounds(source: Expr): Kinds {
    const kinds = this.infer(source);
    if (source.kind !== "binary" || source.operator !== "..") return isOnly(kinds, STR | NULL) ? STR : ANY;
    const { left, right } = source;
    const startsNearZero = left.kind === "int" && left.value > -FAR_FROM_UNSAFE && left.value < FAR_FROM_UNSAFE;
    const ends = (this.expressions.get(left) as Kinds) | (this.expressions.get(right) as Kinds);
    return startsNearZero || !(ends & BIG) ? SMALL : INT;
  }

  private inferFunction(fn: FunctionNode): Kinds {
    const { names } = this.analysis;
    const outer = this.fn;
    this.fn = fn;
    if (fn.name !== null) this.grow(names.bindingOf(fn), FN);
    for (const param of fn.params) {
      if (this.facts.isValue(fn) || this.facts.usedAsTag.has(fn)) this.grow(param, ANY);
      const given = this.read(param) | (param.fallback ? this.infer(param.fallback) : 0);
      this.grow(names.bindingOf(param), param.type ? given & typeKinds(param.type, names.types) : given);
    }
    this.giveResult(this.infer(fn.body));
    // The server wraps the result of a view or a component as html. In the browser, a server fn may give any value or
    // error.
    if (fn.form === "component" || fn.form === "view") this.grow(fn, HTML);
    if (fn.server && this.analysis.side === "browser") this.grow(fn, ANY);
    this.fn = outer;
    return fn.name === null ? FN : NULL;
  }

  private inferCall({ callee, receiver, args }: CallShape): Kinds {
    const kinds = args.map((arg) => this.infer(arg));
    const entryResult = receiver && kinds[0] & MAP ? ANY : 0;
    switch (callee.kind) {
      case "function":
        for (const [index, param] of callee.fn.params.entries()) this.grow(param, kinds[index] ?? 0);
        return entryResult | this.read(callee.fn);
      case "value":
        this.infer(callee.expression);
        return entryResult | (callee.lambda ? this.read(callee.lambda) : ANY);
      case "builtin":
        return entryResult | builtinKinds(callee.builtin, kinds[0] ?? NULL);
      case "type":
        return entryResult | (this.analysis.recordOf(callee.name.name) ? MAP | ERROR : ANY);
      case "missing":
        return entryResult;
    }
  }
}
