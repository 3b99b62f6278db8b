import type { Expr, Node, Pattern } from "../../syntax/ast.ts";
import { children } from "../../syntax/walk.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import { BOOL, DEC, ERROR, isOnly, LIST, NULL, NUM, STR } from "../program/kinds.ts";
import { eachBoundName } from "../program/patterns.ts";
import { eachPart } from "../program/survey.ts";
import type { Binding } from "../resolve/names.ts";
import { sqlBuilt, sqlInjection } from "./catalogue.ts";
import type { Checker } from "./checker.ts";
import type { StaticType } from "./static-type.ts";

const TAKES_SQL = new Set(["db.query", "db.one", "db.exec", "db.exec_many"]);
const MAKES_SAFE = new Set(["sql_name", "db.sql_name", "sql_param"]);

/** Where text that the program did not write comes from. */
interface Origin {
  readonly name: string;
  /** A visitor or a client chose it. */
  readonly isFromCaller: boolean;
  /** It was joined to other text. A whole statement that a helper is handed is no mistake. */
  readonly isJoined: boolean;
}

const worst = (origins: (Origin | null)[]) =>
  origins.find((origin) => origin?.isFromCaller) ??
  origins.find((origin) => origin?.isJoined) ??
  origins.find(Boolean) ??
  null;

const joined = (origin: Origin | null) => origin && { ...origin, isJoined: true };

/** Numbers, and texts that the program lists, cannot carry SQL. */
function isHarmless({ kinds, texts, item }: StaticType, depth = 0): boolean {
  const listIsHarmless = kinds & LIST && item && depth < 2 && isHarmless(item(), depth + 1);
  return isOnly(kinds, NUM | DEC | BOOL | NULL | ERROR | (texts ? STR : 0) | (listIsHarmless ? LIST : 0));
}

class Origins {
  /** What each variable's value is made from; "caller" for what a route, server fn or tool is given. */
  private readonly sources = new Map<Binding, (Expr | "caller")[]>();
  private readonly known = new Map<Binding, Origin | null>();
  readonly statements: Expr[] = [];

  constructor(private readonly checker: Checker) {
    for (const file of checker.names.files) this.collect(file);
  }

  private collect(node: Node): void {
    const { analysis, names } = this.checker;
    const add = (binding: Binding | null, source: Expr | "caller") =>
      binding && !this.sources.get(binding)?.push(source) && this.sources.set(binding, [source]);
    const bind = (pattern: Pattern | null, source: Expr | "caller") =>
      pattern && eachBoundName(pattern, 0, (name) => add(names.bindingOf(name), source));
    if (node.kind === "let") bind(node.pattern, node.value);
    else if (node.kind === "for") bind(node.pattern, node.source);
    else if (node.kind === "match") for (const arm of node.arms) bind(arm.pattern, node.subject);
    else if (node.kind === "assign")
      add(
        analysis.variableOf(node.target),
        node.operator === "="
          ? node.value
          : { kind: "template", at: node.at, tag: null, texts: ["", " "], holes: [node.value] },
      );
    else if (node.kind === "pathParam" || node.kind === "pathRest")
      add(
        names.bindingOf(node),
        node.kind === "pathParam" && node.type === "date" ? { kind: "null", at: node.at } : "caller",
      );
    else if (node.kind === "route" || node.kind === "group")
      for (const pattern of [node.request, node.kind === "route" ? node.query : null]) bind(pattern, "caller");
    else if (node.kind === "function" && (node.tool || node.server))
      for (const param of node.params) add(names.bindingOf(param), "caller");
    else if (isCall(node)) {
      const call = analysis.callOf(node);
      const [first, callback] = call.args;
      if (call.callee.kind === "builtin" && first && TAKES_SQL.has(call.name)) this.statements.push(first);
      const text = call.input ?? call.written[0];
      if (text && TAKES_SQL.has(`db.${call.name}`) && this.isConnection(call.receiver)) this.statements.push(text);
      if (call.callee.kind === "builtin" && callback?.kind === "function")
        for (const param of callback.params) add(names.bindingOf(param), first);
    }
    eachPart(analysis, node, (part) => this.collect(part));
  }

  /** Whether it is what `db.connect` gave, or a variable that was given that. */
  private isConnection(node: Expr | null, mayFollow = true): boolean {
    const { analysis } = this.checker;
    if (node === null) return false;
    if (node.kind === "try") return this.isConnection(node.value, mayFollow);
    if (node.kind === "logical") return this.isConnection(node.left, mayFollow);
    if (!isCall(node)) return mayFollow && this.isConnection(analysis.variableOf(node)?.values[0] ?? null, false);
    const { name, args } = analysis.callOf(node);
    return name === "db.connect" || (name === "unwrap" && this.isConnection(args[0] ?? null, mayFollow));
  }

  of(node: Node | null | undefined): Origin | null {
    const { analysis, typer } = this.checker;
    const ofAll = (nodes: readonly (Node | null)[]) => worst(nodes.map((one) => this.of(one)));
    if (!node || node.kind === "return" || node.kind === "reply") return null;
    if (node.kind === "entry" || node.kind === "spread" || node.kind === "try") return this.of(node.value);
    if (isHarmless(typer.of(node as Expr))) return null;
    if (isCall(node)) return this.ofCall(analysis.callOf(node));
    switch (node.kind) {
      case "name": {
        const meaning = analysis.meaningOf(node);
        if (meaning.kind === "request") return { name: "request", isFromCaller: true, isJoined: false };
        return meaning.kind === "binding" ? this.ofVariable(meaning.binding) : null;
      }
      case "template":
      case "binary":
        return joined(ofAll(children(node)));
      // A condition or a key only chooses among values.
      case "index":
      case "field":
        return this.of(node.target);
      case "if":
      case "ternary":
        return ofAll([node.whenTrue, node.whenFalse]);
      case "match":
        return ofAll(node.arms.map(({ body }) => body));
      case "block":
        return this.of(node.body.at(-1));
      case "for":
      case "function":
        return this.of(node.body);
      case "logical":
        return ofAll(node.operator === "&&" ? [node.right] : [node.left, node.right]);
      default:
        return node.kind === "list" || node.kind === "map" ? ofAll(children(node)) : null;
    }
  }

  private ofCall({ callee, name, args }: CallShape): Origin | null {
    const unknown = { name, isFromCaller: false, isJoined: false };
    if (callee.kind === "type") return this.of(args[0]);
    if (callee.kind !== "builtin") return unknown;
    if (MAKES_SAFE.has(name)) return null;
    if (name === "cookie") return { ...unknown, isFromCaller: true };
    if (!callee.builtin.pure && !callee.builtin.waits?.includes("callback")) return unknown;
    const used =
      name === "get"
        ? [args[0], args[2]]
        : name === "map" && args[1]?.kind === "function"
          ? [args[1]]
          : /^(filter|find|sort_by)$/.test(name)
            ? [args[0]]
            : args;
    const callback = name === "map" && (args[1]?.kind === "name" || args[1]?.kind === "field") ? args[1].name : "";
    if (MAKES_SAFE.has(callback)) return null;
    const origin = worst(used.map((arg) => this.of(arg)));
    return name === "join" || name === "replace" ? joined(origin) : origin;
  }

  private ofVariable(binding: Binding): Origin | null {
    if (!this.known.has(binding)) {
      this.known.set(binding, null);
      const given = (isFromCaller: boolean) => ({ name: binding.name, isFromCaller, isJoined: false });
      const origins = this.sources.get(binding)?.map((source) => (source === "caller" ? given(true) : this.of(source)));
      const isHandedIn = binding.declaration.kind === "param" && !origins;
      this.known.set(binding, isHandedIn ? given(false) : worst(origins ?? []));
    }
    return this.known.get(binding) ?? null;
  }
}

export function checkSql(checker: Checker): void {
  const origins = new Origins(checker);
  for (const statement of origins.statements) {
    const origin = origins.of(statement);
    if (origin?.isFromCaller) checker.report(sqlInjection(statement.at, origin.name));
    else if (origin?.isJoined) checker.report(sqlBuilt(statement.at, origin.name));
  }
}
