import type { Span } from "./ast.ts";
import { foreignWord, reservedWord, tooDeep, unclosed, unexpected } from "./catalogue.ts";
import type { Diagnostic } from "./diagnostic.ts";
import { FOREIGN_WORDS } from "./habits.ts";
import { scan, type Token } from "./lexer.ts";
import type { Source } from "./source.ts";
import type { ContextualWord } from "./words.ts";

const MAX_NESTING = 256;
/** `a + b + c` nests to the left in the tree, and every later stage recurses along it. */
const MAX_CHAIN = 2000;

/** Thrown once a syntax error is logged, and caught where parsing can go on. It is no `Error`: a stack trace is slow. */
export class Abandon {
  constructor(readonly offset: number) {}
}

export interface Position {
  start: number;
  line: number;
}

/** Where a statement that opens its line began, and how far in. After a syntax error, layout shows where it ends. */
export interface Layout extends Position {
  indent: number;
  /** The indent of the line that opened the block around it; -1 at top level. */
  outerIndent: number;
}

/** A cursor over the tokens, and the log. The grammar is in the functions that take it. */
export class Parser {
  token: Token;
  previous: Token;
  /** Where the last thing parsed ends. */
  end = 0;
  readonly diagnostics: Diagnostic[] = [];
  /** Directly inside `( )`, `[ ]` or a hole, where line breaks mean nothing. */
  bracketed = false;
  /** In a `for` header or a guard, where `=>` opens the body and not a lambda. */
  arrowEnds = false;
  /** Reading ahead to choose between two forms. */
  trying = false;
  /** Reading a builtin's declaration, where `error(T)` is a type. */
  inDeclaration = false;
  /** Set inside the pattern of a `let` or `for`. */
  inBinding = false;
  /** Set inside an XML element, its holes included. */
  inXml = false;
  layout: Layout | null = null;
  depth = 0;
  /** The longest chain of operators in the expression being read. */
  chain = 0;

  constructor(readonly source: Source) {
    this.previous = this.token = scan(source, 0, 1);
  }

  at(tag: string): boolean {
    return this.token.tag === tag;
  }

  atName(text: ContextualWord): boolean {
    return this.token.tag === "name" && this.token.text === text;
  }

  /** Whether the token may continue the expression before it. */
  get sameLine(): boolean {
    return this.bracketed || !this.token.newline;
  }

  peek(after: Token = this.token): Token {
    return scan(this.source, after.end, after.line);
  }

  next(): Token {
    this.previous = this.token;
    this.end = this.token.end;
    this.token = this.peek();
    return this.previous;
  }

  /** Goes on from `offset`, after text that is not made of tokens. */
  seek(offset: number): void {
    this.end = offset;
    this.token = scan(this.source, offset);
  }

  eat(tag: string): boolean {
    if (this.token.tag !== tag) return false;
    this.next();
    return true;
  }

  expect(tag: string, hint?: string): Token {
    return this.token.tag === tag ? this.next() : this.unexpected(`\`${tag}\``, hint);
  }

  expectName(wanted: string): Token {
    if (this.at("name")) return this.next();
    return this.token.word && !this.token.newline
      ? this.fail(reservedWord(this.spanOf(this.token), this.token.text))
      : this.unexpected(wanted);
  }

  expectString(): Token {
    if (this.token.problem) this.report(this.token.problem);
    return this.next();
  }

  /** From `from` to the end of the last thing parsed. */
  span(from: Position): Span {
    return { file: this.source.path, start: from.start, end: Math.max(this.end, from.start), line: from.line };
  }

  spanOf(token: Token): Span {
    return { file: this.source.path, start: token.start, end: token.end, line: token.line };
  }

  report(diagnostic: Diagnostic): void {
    // Each block that was open gives up at the same place, and one message is enough.
    if (this.diagnostics.at(-1)?.at.start !== diagnostic.at.start) this.diagnostics.push(diagnostic);
  }

  fail(diagnostic: Diagnostic, reached = Math.max(diagnostic.at.start, this.token.start)): never {
    this.report(diagnostic);
    throw new Abandon(reached);
  }

  unexpected(wanted: string, hint?: string): never {
    const { token, previous } = this;
    if (token.problem) this.fail(token.problem);
    const habit = previous.tag === "name" && previous.end === this.end && FOREIGN_WORDS.get(previous.text);
    if (habit && !token.newline) this.fail(foreignWord(this.spanOf(previous), previous.text, habit));
    // What is missing at the end of a line belongs to that line, not to the next statement.
    const endsLine = token.tag === "end" || (token.newline && this.startsStatement(token));
    const at = endsLine ? this.source.span(this.end, this.end) : this.spanOf(token);
    const found = token.tag === "end" ? "the end of the file" : endsLine ? "the end of the line" : describe(token);
    this.fail(unexpected(at, wanted, found, hint));
  }

  private startsStatement(token: Token): boolean {
    return (
      this.layout !== null && token.start > this.layout.start && this.source.indentOf(token.line) <= this.layout.indent
    );
  }

  /** Call on the way into a construct that can hold itself, and `depth--` on the way out. */
  descend(): void {
    if (this.depth++ > MAX_NESTING) {
      this.fail(tooDeep(this.spanOf(this.token), `the code is nested more than ${MAX_NESTING} deep`));
    }
  }

  /** Counts one more operator, call or `else if` in a row. */
  link(): void {
    if (++this.chain > MAX_CHAIN) {
      this.fail(tooDeep(this.spanOf(this.previous), `this expression chains more than ${MAX_CHAIN} operations`));
    }
  }

  /** Parses what stands inside brackets (`bracketed`) or braces, where the rules of the outside do not hold. */
  inside<T>(bracketed: boolean, parse: () => T): T {
    const outerBracketed = this.bracketed;
    const outerArrowEnds = this.arrowEnds;
    this.bracketed = bracketed;
    this.arrowEnds = false;
    const result = parse();
    this.bracketed = outerBracketed;
    this.arrowEnds = outerArrowEnds;
    return result;
  }

  /** Parses `open item, item, close`, with an optional last comma. */
  list<T>(open: string, close: string, item: (parser: Parser) => T): T[] {
    const opener = this.expect(open);
    const items = this.inside(open !== "{", () => {
      const found: T[] = [];
      while (!this.at(close) && !this.at("end")) {
        found.push(item(this));
        if (!this.eat(",")) break;
      }
      return found;
    });
    this.close(opener, close, `\`,\` or \`${close}\``);
    return items;
  }

  close(opener: Token, close: string, wanted = `\`${close}\``): void {
    if (this.eat(close)) return;
    const isCloser = ")]}".includes(this.token.tag);
    if (
      this.at("end") ||
      (this.token.newline && !isCloser && !this.token.problem && this.startsStatement(this.token))
    ) {
      this.fail(unclosed(this.spanOf(opener), `\`${opener.text}\``, `\`${close}\``));
    }
    const isSlice = close === "]" && this.at(":");
    const hint = isSlice ? "for part of a list, write `slice(xs, start, end)`" : undefined;
    this.unexpected(wanted, this.at("=") ? "to compare, write `==`; arguments have no names" : hint);
  }

  /** Gives what `parse` gives. If that is null, or a syntax error, it is as if nothing had been read. */
  attempt<T>(parse: () => T | null): T | null {
    const { token, previous, end, bracketed, arrowEnds, trying, layout, depth, chain } = this;
    const logged = this.diagnostics.length;
    this.trying = true;
    let result: T | null = null;
    try {
      result = parse();
    } catch (thrown) {
      if (!(thrown instanceof Abandon)) throw thrown;
    }
    this.trying = trying;
    if (result === null) {
      Object.assign(this, { token, previous, end, bracketed, arrowEnds, layout, depth, chain });
      this.diagnostics.length = logged;
    }
    return result;
  }
}

function describe(token: Token): string {
  if (token.tag === "string") return "a string";
  if (token.tag === "`") return "a template";
  return `\`${token.text}\``;
}
