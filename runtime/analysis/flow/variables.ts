// Records the values assigned to each variable, and what earlier tests such as `if by == "name"` prove at each use of
// it.

import type { Expr, FunctionNode, Node, Pattern, Stmt } from "../../syntax/ast.ts";
import { append } from "../graph/graph.ts";
import { literalText } from "../graph/literal-text.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf } from "../program/exits.ts";
import { eachPart } from "../program/survey.ts";
import type { Binding, Declaration } from "../resolve/names.ts";
import { deeper, part, requestOrigin, type Source, type Step } from "./parts.ts";

export interface Given {
  readonly source: Source;
  /**
   * Whether a function other than its owner assigns the variable. The value may then be left over from any call of that
   * function.
   */
  readonly outlivesCall: boolean;
}

/** A fact that a test proves: the variable or field named by `key` holds only text from `sources`. */
interface Finding {
  readonly key: string;
  readonly sources: readonly Source[];
}

type Findings = (Finding & { readonly earlier: Findings }) | null;

const withAll = (findings: readonly Finding[], earlier: Findings): Findings =>
  findings.reduce<Findings>((earlier, finding) => ({ ...finding, earlier }), earlier);

/** A pattern such as `^[a-z][a-z0-9-]{2,30}$`, which matches nothing but letters, digits, `_` and `-`. */
const MATCHES_WORDS = /^\^(?:[\w+*?-]|\\[dw]|\{[\d,]+\}|\[-?(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|\w|\\[dw])+-?\])+\$$/;

const isDate = (node: Node | null): boolean =>
  node?.kind === "typePattern" ? isDate(node.type) : node?.kind === "kindType" && node.name === "date";

const onlyLiterals = (pattern: Pattern): boolean =>
  pattern.kind === "orPattern" ? pattern.options.every(onlyLiterals) : pattern.kind === "literalPattern";

export const variablesOf = oncePerProgram((analysis) => new Variables(analysis));

class Variables {
  readonly given = new Map<Binding, Given[]>();
  /** Uses that hold less than their variable may, as `by` does in `if contains(COLUMNS, by) { ... by ... }`. */
  readonly narrowed = new Map<Node, readonly Source[]>();
  private readonly sharedVariables = new Set<Binding>();
  private fn: FunctionNode | null = null;

  constructor(private readonly analysis: ProgramAnalysis) {
    for (const file of analysis.names.files) this.collect(file);
    for (const file of analysis.names.files) this.narrow(file, null);
  }

  private give(target: Declaration | Binding, source: Source): void {
    const binding = "id" in target ? target : this.analysis.names.bindingOf(target);
    const outlivesCall = binding.owner !== this.fn;
    if (outlivesCall) this.sharedVariables.add(binding);
    append(this.given, binding, { source, outlivesCall });
  }

  private collect(node: Node): void {
    const outer = this.fn;
    if (node.kind === "function" || node.kind === "route") this.fn = node.kind === "route" ? node.handler : node;
    if (node.kind === "let") this.bind(node.pattern, part(node.value));
    else if (node.kind === "state") this.give(node, part(node.value));
    else if (node.kind === "param" && node.fallback) this.give(node, part(node.fallback));
    else if (node.kind === "for") this.bind(node.pattern, part(node.source, "round"));
    else if (node.kind === "match") for (const arm of node.arms) this.bind(arm.pattern, part(node.subject));
    else if (node.kind === "pathRest" || (node.kind === "pathParam" && node.type !== "date"))
      this.give(node, requestOrigin(node.name, node.at));
    else if (node.kind === "route" || node.kind === "group") {
      if (node.kind === "route" && node.query) this.bind(node.query, requestOrigin("", node.at));
      for (const entry of node.request?.entries ?? [])
        this.bind(
          { kind: "mapPattern", at: entry.at, entries: [entry] },
          requestOrigin("", node.at, [`.${entry.keys[0]}`]),
        );
    } else if (node.kind === "assign") {
      const { target, value, operator, at } = node;
      const binding = this.analysis.bindingOf(target);
      const sum: Expr = { kind: "binary", at, operator: "+", operatorAt: at, left: target, right: value };
      if (binding) this.give(binding, part(operator === "=" ? value : sum));
    }
    eachPart(this.analysis, node, (inner) => this.collect(inner));
    this.fn = outer;
  }

  private bind(pattern: Pattern, source: Source): void {
    const give = (name: Declaration & { name: string }, given: Source) =>
      this.give(name, "of" in given ? given : { ...given, name: name.name, at: name.at });
    switch (pattern.kind) {
      case "namePattern":
        give(pattern, source);
        return;
      case "asPattern":
        if (!isDate(pattern.pattern)) give(pattern, source);
        this.bind(pattern.pattern, source);
        return;
      case "orPattern":
        for (const option of pattern.options) this.bind(option, source);
        return;
      case "repeatedPattern":
        this.bind(pattern.item, source);
        return;
      case "listPattern":
        for (const [index, item] of pattern.items.entries()) this.bind(item, deeper(source, [`#${index}`]));
        if (pattern.rest) this.bind(pattern.rest, deeper(source, ["shuffled"]));
        return;
      case "mapPattern":
        for (const entry of pattern.entries) {
          const found = deeper(
            source,
            entry.keys.map((key): Step => `.${key}`),
          );
          for (const one of entry.fallback ? [found, part(entry.fallback)] : [found]) {
            if (entry.binds && !isDate(entry.pattern)) give(entry, one);
            if (entry.pattern) this.bind(entry.pattern, one);
          }
        }
        return;
      case "wildcardPattern":
      case "literalPattern":
      case "typePattern":
        return;
      default:
        pattern satisfies never;
    }
  }

  /**
   * A key for a variable or a chain of its fields, such as `form.sort`. Null if it may be assigned after the offset
   * `from`, which would undo a finding.
   */
  private keyOf(node: Node, from = Infinity): string | null {
    if (node.kind === "field") {
      const outer = this.keyOf(node.target, from);
      return outer && `${outer}.${node.name}`;
    }
    const meaning = node.kind === "name" ? this.analysis.meaningOf(node) : null;
    if (meaning?.kind !== "binding") return meaning?.kind === "request" ? "request" : null;
    return this.isSettled(meaning.binding, from) ? `${meaning.binding.id}` : null;
  }

  private isSettled(binding: Binding, from: number): boolean {
    return !binding.reassigned || (!this.sharedVariables.has(binding) && (binding.values.at(-1)?.at.start ?? 0) < from);
  }

  private narrow(node: Node, known: Findings): void {
    const assuming = (test: Expr, holds: boolean, before = known) => withAll(this.shownBy(test, holds), before);
    if (node.kind === "name" || node.kind === "field") {
      const key = known && this.keyOf(node);
      let finding = key ? known : null;
      while (finding && finding.key !== key) finding = finding.earlier;
      if (finding) this.narrowed.set(node, finding.sources);
    }
    if (node.kind === "if" || node.kind === "ternary") {
      this.narrow(node.condition, known);
      this.narrow(node.whenTrue, assuming(node.condition, true));
      if (node.whenFalse) this.narrow(node.whenFalse, assuming(node.condition, false));
    } else if (node.kind === "logical" && node.operator !== "??") {
      this.narrow(node.left, known);
      this.narrow(node.right, assuming(node.left, node.operator === "&&"));
    } else if (node.kind === "match") {
      this.narrow(node.subject, known);
      for (const arm of node.arms) {
        const matched = withAll(onlyLiterals(arm.pattern) ? this.finding(node.subject, []) : [], known);
        if (arm.guard) this.narrow(arm.guard, matched);
        this.narrow(arm.body, arm.guard ? assuming(arm.guard, true, matched) : matched);
      }
    } else if (node.kind === "block") {
      let sofar = known;
      for (const statement of node.body) {
        // A named function may be called before the statements above it have run.
        this.narrow(statement, statement.kind === "function" && statement.name ? known : sofar);
        sofar = withAll(this.shownAfter(statement), sofar);
      }
    } else {
      eachPart(this.analysis, node, (inner) => this.narrow(inner, known));
    }
  }

  private finding(node: Expr, sources: readonly Source[]): Finding[] {
    const key = this.keyOf(node, node.at.start);
    return key ? [{ key, sources }] : [];
  }

  /** What holds once a statement has run to its end. */
  private shownAfter(statement: Stmt): Finding[] {
    const leaves = (branch: Expr | null) => branchesOf(branch).length === 0;
    if (statement.kind === "if" && (leaves(statement.whenTrue) || leaves(statement.whenFalse)))
      return this.shownBy(statement.condition, leaves(statement.whenFalse));
    if (statement.kind === "logical" && leaves(statement.right))
      return this.shownBy(statement.left, statement.operator !== "&&");
    // After the last assignment, as in `next = local_path(next) ?? "/"`, the earlier values are gone.
    const binding =
      statement.kind === "assign" && statement.operator === "="
        ? this.analysis.bindingOf(statement.target)
        : statement.kind === "let" && statement.pattern.kind === "namePattern"
          ? this.analysis.names.bindingOf(statement.pattern)
          : null;
    const last = binding?.reassigned && this.isSettled(binding, statement.at.end) ? binding.values.at(-1) : null;
    return binding && last ? [{ key: `${binding.id}`, sources: [part(last)] }] : [];
  }

  /** The findings that follow if the test is true, or if it is false when `holds` is false. */
  private shownBy(test: Expr, holds: boolean): Finding[] {
    const { analysis } = this;
    const mayBeNull = (node: Expr) => {
      const callee = isCall(node) ? analysis.callOf(node).callee : null;
      return callee?.kind === "builtin" ? !callee.builtin.tests : node.kind === "index";
    };
    if (test.kind === "unary" && test.operator === "!") return this.shownBy(test.operand, !holds);
    if (test.kind === "logical" && test.operator !== "??") {
      const [left, right] = [this.shownBy(test.left, holds), this.shownBy(test.right, holds)];
      if (holds === (test.operator === "&&")) return [...left, ...right];
      return left.flatMap(({ key, sources }) =>
        right
          .filter((other) => other.key === key)
          .slice(0, 1)
          .map((other) => ({ key, sources: [...sources, ...other.sources] })),
      );
    }
    if (test.kind === "binary" && (test.operator === "==" || test.operator === "!=")) {
      const isEqual = holds === (test.operator === "==");
      // `false != null` holds too, so this says nothing of a test that gives a bool.
      if (test.right.kind === "null") return isEqual || !mayBeNull(test.left) ? [] : this.shownBy(test.left, true);
      const [tested, other] = test.left.kind === "string" ? [test.right, test.left] : [test.left, test.right];
      return isEqual && literalText(analysis, other) !== null ? this.finding(tested, []) : [];
    }
    if (!holds) return [];
    if (test.kind === "index") return this.finding(test.index, [part(test.target, "key")]);
    const call = isCall(test) ? analysis.callOf(test) : null;
    if (call?.callee.kind !== "builtin") return [];
    const [first, second] = call.args;
    const { tests, textOrigin } = call.callee.builtin;
    if (textOrigin === "checked" && first) return this.finding(first, [part(test)]);
    if (tests === "membership" && second) return this.finding(second, [part(first, "key")]);
    if (tests === "pattern" && call.args.length === 2 && MATCHES_WORDS.test(literalText(analysis, second) ?? ""))
      return this.finding(first, [{ ...part(first), isWord: true }]);
    if (tests !== "prefix" || !second) return [];
    return this.finding(first, [
      part({ kind: "template", at: test.at, tag: null, texts: ["", "", ""], holes: [second, first] }),
    ]);
  }
}
