// Where the text in a value comes from. The search goes backwards from where the text is used, one part of a value at a
// time. A function's result is found once, in terms of its parameters, and each call puts in its own arguments. So with
// `fn tidy(s) = trim(s)`, `tidy("name")` stays a literal even though another call is `tidy(request.query.q)`.

import { type Builtin, parameterAt, type TextUse } from "../../builtins/declare.ts";
import { intrinsicOf } from "../../builtins/intrinsics.ts";
import type { Expr, FunctionNode, Node, Param, TypeDef } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import type { StaticType } from "../check/static-type.ts";
import type { Typer } from "../check/typer.ts";
import { roleOf } from "../database/sites.ts";
import { selectsAll, textsOf } from "../database/texts.ts";
import {
  builtinOf,
  type Edge,
  isBuiltin,
  isFunction,
  leadsToIntrinsic,
  runs,
  UNKNOWN_FUNCTION,
} from "../graph/graph.ts";
import { literalText } from "../graph/literal-text.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall, moduleMemberOf } from "../program/calls.ts";
import { earlyExits, resultsOf } from "../program/exits.ts";
import { BOOL, DEC, ERROR, isOnly, LIST, MAP, NULL, NUM, STR } from "../program/kinds.ts";
import { namesFields } from "../program/outgoing.ts";
import type { Binding } from "../resolve/names.ts";
import { joinedPieces, Start } from "./addresses.ts";
import { isSafeAs, sourcesOfResult } from "./builtin-results.ts";
import { type Cell, Solver } from "./cells.ts";
import {
  deeper,
  intoEntry,
  type Origin,
  type Path,
  part,
  partsBehind,
  requestOrigin,
  type Source,
  simplified,
} from "./parts.ts";
import { visitorsValuesBehind } from "./stored-text.ts";
import { variablesOf } from "./variables.ts";

/**
 * What is looked for: text for some use, text that is joined into a larger SQL statement, functions to
 * call, or the rows of a `select *`.
 */
export type Quest = TextUse | "part of sql" | "function" | "whole row";

type Callable = FunctionNode | Builtin | TypeDef;

/** A part of whatever a function's caller passes. */
interface Passed {
  readonly kind: "passed";
  readonly fn: FunctionNode;
  readonly param: Param;
  readonly path: Path;
  readonly quest: Quest;
}

type Fact = Origin | Passed | { readonly kind: "callable"; readonly callable: Callable };

const isOrigin = (fact: Fact): fact is Origin => fact.kind !== "passed" && fact.kind !== "callable";

type Sink = (fact: Fact) => void;

const ORIGIN_KINDS: readonly Origin["kind"][] = ["request", "host", "outside"];

const OPENS_ADDRESS = /\b(?:href|src|action)=["']$/i;

const MAX_TYPE_DEPTH = 4;

/** Numbers, texts that a type lists, and lists of those hold nothing that the program did not write. */
function isHarmless({ kinds, texts, item, fields }: StaticType, [step, ...rest]: Path = [], depth = 0): boolean {
  const inner = (type: StaticType | undefined) => !!type && depth < MAX_TYPE_DEPTH && isHarmless(type, rest, depth + 1);
  const list = kinds & LIST && inner(item?.()) ? LIST : 0;
  // A record may have more fields than it declares, so only a declared one is known.
  const map = kinds & MAP && step?.startsWith(".") && inner(fields?.get(step.slice(1))?.()) ? MAP : 0;
  // An error's payload may quote its input, as that of `int(text)` does.
  const error = kinds === ERROR || step === ".error" || step === ".message" ? 0 : ERROR;
  return isOnly(kinds, NUM | DEC | BOOL | NULL | (texts ? STR : 0) | list | map | error);
}

/** The `send` that a builtin such as `stream` hands to its function. */
const SEND: Builtin = {
  name: "send",
  group: "HTTP responses",
  parameters: { value: { type: "any", about: "The next piece of the body" } },
  result: "null",
  summary: "Sends a piece of a stream.",
  run: () => null,
};

export class Flow {
  /** Each call that lends a `send` has one of its own, since the calls' content types differ. */
  private readonly sends = new Map<Node, Builtin>();
  private readonly solver = new Solver();
  private readonly callableFacts = new Map<Callable, Fact>();
  private readonly parametersAskedFor: [Passed, Sink][] = [];

  constructor(
    private readonly analysis: ProgramAnalysis,
    private readonly typer: Typer,
    /** Which calls with a `select *` count, in the search for a "whole row". */
    private readonly isWantedQuery: (call: Node) => boolean = () => true,
    /** Whether `remove(row, key)` leaves the secret column in the row, because the key is another. */
    private readonly leavesSecretIn: (key: Expr | undefined) => boolean = () => false,
  ) {
    for (const edge of analysis.graph.edges)
      if (this.isInvocation(edge)) this.eachCallee(edge, (callee) => this.solver.add(this.callersOf(callee), edge));
    this.solver.run();
  }

  /** The calls of a function or a builtin, those through function values included. */
  callsOf(callee: Callable): Edge[] {
    return [...this.callersOf(callee).facts];
  }

  /** The calls of the `send` that a call of `stream` lends to its function. */
  sendsOf(stream: CallShape): Edge[] {
    const send = this.sends.get(stream.node);
    return send ? this.callsOf(send) : [];
  }

  /** Where the text may come from: the first of these kinds that it has. */
  originOf(sources: readonly Source[], quest: Quest, kinds = ORIGIN_KINDS): Origin | undefined {
    const origins: Origin[] = [];
    const note: Sink = (fact) => isOrigin(fact) && origins.push(fact);
    for (const source of sources) this.follow(source, quest, this.fromAnyCaller(note));
    this.solver.run();
    // Nothing shows that a function which is never seen to be called gets only literals. A named one may still be
    // handed a whole statement, since that is no mistake of its own.
    for (const [{ fn, param, quest }, sink] of this.parametersAskedFor.splice(0)) {
      if (this.callersOf(fn).facts.size === 0 && (quest === "part of sql" || fn.name === null))
        sink({ kind: "outside", name: param.name, at: param.at });
    }
    this.solver.run();
    return kinds.flatMap((wanted) => origins.filter(({ kind }) => kind === wanted))[0];
  }

  mayBeText(node: Expr): boolean {
    return (this.typer.of(node).kinds & this.analysis.kindsOf(node) & STR) !== 0;
  }

  /** What a call gives for one parameter of what it runs. `name` is for a view's attributes. */
  argumentsOf({ node, call, argument, label, at }: Edge, index: number, name = ""): Source[] {
    if (node.kind === "element") {
      return node.attributes.flatMap((one) =>
        one.kind === "spread" ? part(one.value, `.${name}`) : one.name === name ? part(one.value) : [],
      );
    }
    if (!call || !argument) return call?.args[index] ? [part(call.args[index])] : [];
    const caller = builtinOf(this.analysis.graph.edgesAt(node)[0]) as Builtin;
    // The hooks that the server keeps are called with a request, or with something made from one.
    if (label === "later") return [{ kind: caller.where === "browser" ? "outside" : "request", name, at }];
    const isItem = parameterAt(caller, argument.index)?.callback?.arguments?.[index] === "item";
    if (isItem) return [part(call.args[0], "item")];
    // `reduce` passes its second argument, and then what the callback gave the time before.
    return [call.node, ...call.args.filter((_, place) => place > 0 && place !== argument.index)].map((one) =>
      part(one),
    );
  }

  /** Leaves out `twice(f)`'s own edge to `f`: the call inside `twice` is the one that gives `f` its arguments. */
  private isInvocation({ label, argument, call, node }: Edge): boolean {
    return (
      argument !== undefined || ((label === "call" || label === "entry") && (call !== null || node.kind === "element"))
    );
  }

  private callersOf(callee: Callable): Cell<Edge> {
    return this.solver.cell(callee, "callers");
  }

  private eachCallee(edge: Edge, visit: (callee: Callable) => void): void {
    const { to, node, argument } = edge;
    if (to !== UNKNOWN_FUNCTION) {
      visit(to as Callable);
      return;
    }
    const call = isCall(node) ? this.analysis.callOf(node) : null;
    const value = argument?.value ?? (node.kind === "element" ? node.view : null);
    const called = call?.callee.kind === "value" ? call.callee.expression : null;
    const sources = value
      ? [part(value)]
      : [called && part(called), call?.receiver && part(call.receiver, `.${call.name}`)];
    const found = this.fromAnyCaller((fact) => fact.kind === "callable" && visit(fact.callable));
    for (const source of sources) if (source) this.follow(source, "function", found);
  }

  /** One origin of each kind is enough for a message, and keeps the work linear. */
  private ask(subject: object, question: string, sink: Sink, fill: (sink: Sink) => void): void {
    const kinds = new Set<string>();
    const cell = this.solver.cell<Fact>(subject, question, (cell) =>
      fill((fact) => {
        if (isOrigin(fact) && kinds.size === kinds.add(fact.kind).size) return;
        this.solver.add(cell, fact);
      }),
    );
    this.solver.listen(cell, sink);
  }

  private follow(source: Source, quest: Quest, sink: Sink): void {
    if ("of" in source) {
      if (source.isWord && (quest === "markup" || quest === "redirect")) return;
      const path = simplified(source.path);
      this.ask(source.of, `value ${quest} ${path}`, sink, (found) => this.search(source.of, path, quest, found));
    } else if (quest !== "function" && quest !== "whole row") {
      sink(source);
    }
  }

  /** A sink that looks into every call for what a parameter holds. */
  private fromAnyCaller(sink: Sink): Sink {
    return (fact) => {
      if (fact.kind !== "passed") return sink(fact);
      this.ask(fact, "callers", sink, (found) => {
        this.parametersAskedFor.push([fact, found]);
        this.solver.listen(this.callersOf(fact.fn), (edge) => this.substitute(edge, fact, this.fromAnyCaller(found)));
      });
    };
  }

  private substitute(edge: Edge, { fn, param, path, quest }: Passed, sink: Sink): void {
    const { call, label } = edge;
    const isLent = label === "later" && call?.callee.kind === "builtin" && call.callee.builtin.lendsFunctions;
    if (isLent && quest === "function") {
      const send = this.sends.get(call.node) ?? { ...SEND };
      this.sends.set(call.node, send);
      sink(this.callable(send));
    }
    for (const source of this.argumentsOf(edge, fn.params.indexOf(param), param.name))
      this.follow(deeper(source, path), quest, sink);
  }

  private callable(callable: Callable): Fact {
    const fact = this.callableFacts.get(callable) ?? { kind: "callable", callable };
    this.callableFacts.set(callable, fact);
    return fact;
  }

  private search(node: Expr, path: Path, quest: Quest, sink: Sink): void {
    const { analysis } = this;
    if (isHarmless(this.typer.of(node), path)) return;
    if (quest === "whole row" && (node.kind === "element" || !(this.typer.of(node).kinds & (LIST | MAP)))) return;
    const narrowed = variablesOf(analysis).narrowed.get(node);
    const pieces = path.length === 0 ? joinedPieces(analysis, node) : null;
    const callable = node.kind === "function" ? node : moduleMemberOf(analysis, node);
    if (narrowed) {
      for (const source of narrowed) this.follow(deeper(source, path), quest, sink);
    } else if (pieces) {
      this.searchPieces(pieces, quest, sink);
    } else if (callable) {
      if (quest === "function") sink(this.callable(callable));
    } else if (node.kind === "name") {
      this.searchName(node, path, quest, sink);
    } else {
      if (isCall(node) || node.kind === "element") this.searchCall(node, path, quest, sink);
      // An element escapes what is put in it, which makes that safe as markup and as nothing else.
      if (node.kind === "element" && (quest === "markup" || quest === "function")) return;
      for (const source of partsBehind(node, path)) this.follow(source, quest, sink);
    }
  }

  private searchPieces(pieces: readonly (Expr | string)[], quest: Quest, sink: Sink): void {
    const start = quest === "redirect" || quest === "url" ? new Start(this.analysis) : null;
    for (const [index, piece] of pieces.entries()) {
      if (start?.settlesSite || (start?.isInHost && this.isRequestPath(piece))) return;
      // A subdomain, like the text after a lone `/`, stays on the site as long as it has no punctuation of its own.
      const next = pieces[index + 1];
      const isSubdomain = (typeof next === "object" ? literalText(this.analysis, next) : next)?.startsWith(".");
      const inAddress =
        start?.isOneSlash || (start?.isInHost && isSubdomain) ? "redirect" : start?.isInHost ? "url" : quest;
      if (typeof piece !== "string") this.follow(part(piece), quest === "sql" ? "part of sql" : inAddress, sink);
      // Escaping leaves `javascript:` as it is.
      const before = pieces[index - 1];
      if (quest === "markup" && typeof piece !== "string" && typeof before === "string" && OPENS_ADDRESS.test(before))
        this.follow(part(piece), "redirect", sink);
      if (typeof piece !== "string" && this.showsError(piece, quest, pieces, index))
        this.follow(part(piece, ".error"), quest, sink);
      start?.add(piece);
    }
  }

  /** Whether a number that may be an error, and then prints its input, stands where that input would be obeyed. */
  private showsError(piece: Expr, quest: Quest, pieces: readonly (Expr | string)[], index: number): boolean {
    const type = this.typer.of(piece);
    if (!(type.kinds & ERROR) || !isHarmless(type)) return false;
    // Outside quotes, SQL with an error's text in it does not compile.
    const before = pieces
      .slice(0, index)
      .map((one) => (typeof one === "string" ? one : (literalText(this.analysis, one) ?? "")));
    return quest === "markup" || (quest.endsWith("sql") && before.join("").split("'").length % 2 === 0);
  }

  /** It starts with `/`, and so ends the host before it. */
  private isRequestPath(piece: Expr | string): boolean {
    if (typeof piece === "string" || piece.kind !== "field" || piece.name !== "path") return false;
    return piece.target.kind === "name" && this.analysis.meaningOf(piece.target).kind === "request";
  }

  private searchName(node: Expr & { kind: "name" }, path: Path, quest: Quest, sink: Sink): void {
    const meaning = this.analysis.meaningOf(node);
    if (meaning.kind === "request") {
      const fields = path.slice(0, 2).filter((step) => step.startsWith("."));
      this.follow(requestOrigin(`request${fields.join("")}`, node.at, path), quest, sink);
    } else if (meaning.kind === "binding") {
      this.ask(meaning.binding, `${quest} ${path}`, sink, (found) =>
        this.searchVariable(meaning.binding, path, quest, found),
      );
    } else if (quest === "function" && meaning.kind !== "unknown") {
      const named =
        meaning.kind === "module"
          ? this.membersOf(node.name, path)
          : [meaning.kind === "type" ? meaning.type : meaning.builtin];
      for (const callable of named) sink(this.callable(callable));
    }
  }

  private membersOf(module: string, path: Path): Builtin[] {
    return this.analysis.membersOf(module).filter(({ name }) => intoEntry(path, name.split(".")[1]).ofValue);
  }

  private searchVariable(binding: Binding, path: Path, quest: Quest, sink: Sink): void {
    const { declaration, owner: fn, name } = binding;
    if (declaration.kind === "function" && quest === "function") sink(this.callable(declaration));
    const isDate =
      declaration.kind === "param" && declaration.type?.kind === "kindType" && declaration.type.name === "date";
    if (declaration.kind === "param" && fn && !isDate) {
      if (fn.mcp || fn.server) this.follow(requestOrigin(name, declaration.at), quest, sink);
      sink({ kind: "passed", fn, param: declaration, path, quest });
    }
    for (const { source, outlivesCall } of variablesOf(this.analysis).given.get(binding) ?? [])
      this.follow(deeper(source, path), quest, outlivesCall ? this.fromAnyCaller(sink) : sink);
  }

  private searchCall(node: Node, path: Path, quest: Quest, sink: Sink): void {
    for (const edge of this.analysis.graph.edgesAt(node))
      if (this.isInvocation(edge) && !edge.argument) this.searchResult(edge, path, quest, sink);
  }

  private searchResult(edge: Edge, path: Path, quest: Quest, sink: Sink): void {
    this.eachCallee(edge, (callee) => {
      if (isBuiltin(callee)) return this.searchBuiltin(edge, callee, path, quest, sink);
      if (!isFunction(callee)) return this.searchRecord(edge, callee, path, quest, sink);
      if (quest === "whole row" && namesFields(this.analysis, callee.result)) return;
      const atThisCall: Sink = (fact) =>
        fact.kind === "passed" && fact.fn === callee ? this.substitute(edge, fact, sink) : sink(fact);
      this.ask(callee, `result ${quest} ${path}`, atThisCall, (found) => {
        const wantsPayload = path[0] === ".error" || path[0] === ".message";
        const passedOn = wantsPayload ? earlyExits(callee.body).map(({ value }) => value) : [];
        for (const result of [...resultsOf(callee), ...passedOn])
          if (result) this.follow({ of: result, path }, quest, found);
      });
    });
  }

  private searchRecord(edge: Edge, type: TypeDef, path: Path, quest: Quest, sink: Sink): void {
    // Building a record drops the fields that its type does not name.
    if (quest === "whole row") return;
    for (const source of this.argumentsOf(edge, 0)) this.follow(deeper(source, path), quest, sink);
    walk(type, (field) => {
      const within = field.kind === "recordField" && intoEntry(path, field.name).ofValue;
      if (within && field.fallback) this.follow({ of: field.fallback, path: within }, quest, sink);
    });
  }

  /** A visitor's text is still theirs after it has been kept in the session, as the page to return to often is. */
  private searchSession(path: Path, quest: Quest, sink: Sink): void {
    const stores = this.analysis.graph.edges.filter((edge) => leadsToIntrinsic(edge, "set_session") && edge.call);
    const ofRequest = this.fromAnyCaller((fact) => fact.kind === "request" && sink(fact));
    for (const source of stores.flatMap((edge) => this.argumentsOf(edge, 0)))
      this.follow(deeper(source, path), quest, ofRequest);
  }

  private searchColumns(query: Node, path: Path, quest: Quest, sink: Sink): void {
    for (const values of visitorsValuesBehind(this.typer, query, path))
      this.ask(values, quest, sink, (found) => {
        const ofVisitors = this.fromAnyCaller(
          (fact) => (fact.kind === "request" || fact.kind === "stored") && found({ ...fact, kind: "stored" }),
        );
        for (const value of values) this.follow(value, quest, ofVisitors);
      });
  }

  private givesWholeRow({ call, node, argument }: Edge, builtin: Builtin, path: Path): boolean {
    const role = roleOf(builtin);
    const stepsToRow = role === "rows" ? 1 : role === "first-row" ? 0 : -1;
    if (!call?.args[0] || argument || path.length > stepsToRow || path[0]?.startsWith(".")) return false;
    return textsOf(this.analysis, call.args[0]).some(({ text }) => selectsAll(text)) && this.isWantedQuery(node);
  }

  private searchBuiltin(edge: Edge, builtin: Builtin, path: Path, quest: Quest, sink: Sink): void {
    if (quest === "whole row") {
      if (this.givesWholeRow(edge, builtin, path)) sink({ kind: "outside", name: builtin.name, at: edge.at });
      // With `remove(row, "hash")`, the program has chosen what to send.
      const removes = builtin.resultHolds === "same-parts" && parameterAt(builtin, 1)?.onlySelects;
      if (removes && !this.leavesSecretIn(edge.call?.args[1])) return;
    } else if (quest !== "function") {
      if (isSafeAs(builtin, quest === "part of sql" ? "sql" : quest)) return;
      if (intrinsicOf(builtin) === "session") this.searchSession(path, quest, sink);
      // To redirect to a stored address is what a link shortener is for.
      if (quest === "markup" || quest === "url") this.searchColumns(edge.node, path, quest, sink);
    }
    if (quest === "function" && builtin.givesMembersOf)
      for (const member of this.membersOf(builtin.givesMembersOf, path)) sink(this.callable(member));
    const count = edge.argument ? 1 : (edge.call?.args.length ?? 0);
    const args = Array.from({ length: count }, (_, index) => this.argumentsOf(edge, index));
    const key = edge.argument ? undefined : edge.call?.args[1];
    const { sources, ofCallbacks, joins } = sourcesOfResult(builtin, args, key, path, edge.at);
    for (const source of sources) this.follow(source, joins && quest === "sql" ? "part of sql" : quest, sink);
    if (!ofCallbacks || edge.argument) return;
    for (const callback of this.analysis.graph.edgesAt(edge.node))
      if (callback.argument && runs(callback)) this.searchResult(callback, ofCallbacks, quest, sink);
  }
}
