import { closingIndex, keywordAt, type Token } from "../../sql/tokens.ts";
import type { Clauses, Expression, Select, Span } from "./tree.ts";

/** SQL that SQLite may accept, but this parser does not know. */
export class UnknownSyntax extends Error {}

/** From the loosest to the tightest. */
const LEVELS = [
  "or",
  "and",
  "not",
  "= == != <> is in between like glob regexp match isnull notnull",
  "< <= > >=",
  "& | << >>",
  "+ -",
  "* / %",
  "|| -> ->>",
  "collate",
].map((level) => level.split(" "));

const PRECEDENCE = new Map(LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, level])));
const NOT = PRECEDENCE.get("not") as number;
const EQUALITY = NOT + 1;

export const noClauses = (): Clauses => ({ keys: [], others: [] });

/** It reads only SQL that SQLite has accepted, so it checks no more than it needs to find its way. */
export abstract class ExpressionParser {
  protected position = 0;
  private placeholders = 0;

  constructor(
    private readonly sql: string,
    protected readonly tokens: readonly Token[],
  ) {}

  protected abstract select(): Select;

  protected peek(ahead = 0): string {
    return keywordAt(this.tokens, this.position + ahead);
  }

  /** Steps over the keywords, if they all come next. */
  protected take(...keywords: string[]): boolean {
    if (!keywords.every((keyword, ahead) => this.peek(ahead) === keyword)) return false;
    this.position += keywords.length;
    return true;
  }

  protected takeAny(...keywords: string[]): boolean {
    return keywords.some((keyword) => this.take(keyword));
  }

  protected expect(keyword: string): void {
    if (!this.take(keyword)) throw this.unknown();
  }

  protected unknown(): UnknownSyntax {
    return new UnknownSyntax(this.tokens[this.position]?.text ?? "the end");
  }

  protected next(): Token {
    if (this.position >= this.tokens.length) throw this.unknown();
    return this.tokens[this.position++];
  }

  /** In lower case, since SQLite ignores the case of names. */
  protected name(): string {
    return this.next().text.toLowerCase();
  }

  protected spanFrom(first: number): Span {
    return { start: this.tokens[first].start, end: this.tokens[this.position - 1].end };
  }

  protected textFrom(first: number): string {
    return this.position === first ? "" : this.sql.slice(this.tokens[first].start, this.tokens[this.position - 1].end);
  }

  protected list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.take(",")) items.push(item());
    return items;
  }

  protected bracketed<T>(inside: () => T): T {
    this.expect("(");
    const result = inside();
    this.expect(")");
    return result;
  }

  protected expressions(): Expression[] {
    return this.peek() === ")" ? [] : this.list(() => this.expression());
  }

  protected opensSubquery(): boolean {
    return this.peek() === "(" && ["select", "with", "values"].includes(this.peek(1));
  }

  protected orderBy(): Expression[] {
    if (!this.take("order", "by")) return [];
    return this.list(() => {
      const key = this.expression();
      this.takeAny("asc", "desc");
      if (this.take("nulls")) this.next();
      return key;
    });
  }

  protected window({ keys, others }: Clauses): void {
    const close = closingIndex(this.tokens, this.position);
    this.expect("(");
    if (![")", "partition", "order", "range", "rows", "groups"].includes(this.peek())) this.next();
    if (this.take("partition", "by")) keys.push(...this.expressions());
    const order = this.orderBy();
    const isRange = this.peek() === "range";
    let hasDistance = false;
    while (this.position < close) {
      if (this.takeAny("range", "rows", "groups", "between", "and", "unbounded", "preceding", "following")) continue;
      if (this.take("current", "row")) continue;
      if (this.take("exclude")) this.position = close;
      else {
        others.push(this.expression(EQUALITY));
        hasDistance = true;
      }
    }
    // `range 5 preceding` subtracts from the key, which must therefore be a plain number.
    (isRange && hasDistance ? others : keys).push(...order);
    this.expect(")");
  }

  protected expression(loosest = 0): Expression {
    const first = this.position;
    let left = this.prefixed();
    for (;;) {
      const isNegated = this.peek() === "not";
      const word = this.peek(Number(isNegated));
      const operator = isNegated && word === "null" ? "notnull" : word;
      const level = PRECEDENCE.get(operator);
      if (level === undefined || level < loosest || level === NOT) return left;
      this.position += isNegated ? 2 : 1;
      const operands = [left, ...this.rightOperands(operator, level)];
      left = { kind: "operation", operator, operands, ...this.spanFrom(first) };
    }
  }

  private rightOperands(operator: string, level: number): Expression[] {
    if (operator === "isnull" || operator === "notnull") return [];
    if (operator === "collate") {
      this.next();
      return [];
    }
    if (operator === "in") {
      const isList = this.peek() === "(" && !this.opensSubquery();
      return isList ? this.bracketed(() => this.expressions()) : [this.primary()];
    }
    if (operator === "is") {
      this.take("not");
      this.take("distinct", "from");
    }
    const right = this.expression(operator === "between" ? level : level + 1);
    const hasThird = operator === "between" ? this.take("and") : level === EQUALITY && this.take("escape");
    return hasThird ? [right, this.expression(level + 1)] : [right];
  }

  private prefixed(): Expression {
    const first = this.position;
    const operator = this.peek();
    if (!this.takeAny("not", "-", "+", "~")) return this.primary();
    const operand = operator === "not" ? this.expression(NOT) : this.prefixed();
    return { kind: "operation", operator, operands: [operand], ...this.spanFrom(first) };
  }

  private primary(): Expression {
    const first = this.position;
    const span = () => this.spanFrom(first);
    if (this.opensSubquery()) return { kind: "subquery", select: this.bracketed(() => this.select()), ...span() };
    if (this.peek() === "(") return { kind: "brackets", items: this.bracketed(() => this.expressions()), ...span() };
    if (this.take("exists")) return { kind: "exists", select: this.bracketed(() => this.select()), ...span() };
    if (this.take("null")) return { kind: "null", ...span() };
    if (this.take("case")) return this.caseFrom(first);
    if (this.take("cast", "(")) return this.castFrom(first);
    if (this.peek() === "raise" && this.peek(1) === "(") {
      this.position = closingIndex(this.tokens, first + 1) + 1;
      return { kind: "opaque", ...span() };
    }
    const { kind, text } = this.next();
    if (kind === "mark") return { kind: "placeholder", index: this.placeholders++, ...span() };
    if (kind === "string" && this.peek() !== ".") return { kind: "string", ...span() };
    if (kind === "word" && /^(0x|x')/.test(text)) return { kind: "opaque", ...span() };
    if (kind === "word" && /^[\d.]/.test(text)) return { kind: "number", ...span() };
    if (kind === "symbol") throw new UnknownSyntax(text);
    if (this.peek() === "(") return this.callFrom(first);
    const names = [text.toLowerCase()];
    while (this.take(".")) names.unshift(this.name());
    return { kind: "column", name: names[0], table: names[1] ?? null, ...span() };
  }

  private caseFrom(first: number): Expression {
    const subject = this.peek() === "when" ? null : this.expression();
    const tests: Expression[] = [];
    const results: Expression[] = [];
    while (this.take("when")) {
      tests.push(this.expression());
      this.expect("then");
      results.push(this.expression());
    }
    if (this.take("else")) results.push(this.expression());
    this.expect("end");
    return { kind: "case", subject, tests, results, ...this.spanFrom(first) };
  }

  private castFrom(first: number): Expression {
    const operand = this.expression();
    this.expect("as");
    const typeStart = this.position;
    this.position = closingIndex(this.tokens, first + 1);
    const type = this.textFrom(typeStart);
    this.expect(")");
    return { kind: "cast", operand, type, ...this.spanFrom(first) };
  }

  private callFrom(first: number): Expression {
    const nameSpan = this.spanFrom(first);
    const clauses = noClauses();
    this.expect("(");
    this.takeAny("distinct", "all");
    const args = this.take("*") ? [] : this.expressions();
    clauses.keys.push(...this.orderBy());
    this.expect(")");
    if (this.take("filter", "(", "where")) {
      clauses.others.push(this.expression());
      this.expect(")");
    }
    if (this.take("over")) {
      if (this.peek() === "(") this.window(clauses);
      else this.next();
    }
    const name = this.tokens[first].text.toLowerCase();
    return { kind: "call", name, nameSpan, args, clauses, ...this.spanFrom(first) };
  }
}
