import { closingIndex, tokenize } from "../../sql/tokens.ts";
import { sqliteDialect } from "../dialect.ts";
import { ExpressionParser, noClauses } from "./expression-parser.ts";
import type {
  Assignment,
  Change,
  Clauses,
  CommonTable,
  Expression,
  ResultColumn,
  Select,
  SelectCore,
  Source,
  SqlTree,
  TableDefinition,
  Trigger,
  ValuesRow,
} from "./tree.ts";

const JOIN_WORDS = ["natural", "left", "right", "full", "outer", "inner", "cross"];

/** The words that may follow a table or a result column, and are not its alias. */
const AFTER_ALIAS = new Set([
  ...JOIN_WORDS,
  ..."join on using indexed not from where group having order limit union intersect except".split(" "),
  ..."returning set values select with default".split(" "),
]);

const TABLE_CONSTRAINTS = ["constraint", "primary", "unique", "check", "foreign"];
const AFTER_TYPE = [...TABLE_CONSTRAINTS, ..."not null default collate references generated as ,".split(" ")];
const CHANGE_VERBS = ["insert", "replace", "update", "delete"];

class Parser extends ExpressionParser {
  whole(): SqlTree | null {
    const tree = this.statement();
    if (tree !== null && this.position < this.tokens.length) throw this.unknown();
    return tree;
  }

  private statement(): SqlTree | null {
    if (this.take("create")) return this.definition();
    if (this.take("alter", "table")) return this.addedColumn();
    return ["with", "select", "values", ...CHANGE_VERBS].includes(this.peek()) ? this.selectOrChange() : null;
  }

  private selectOrChange(): Select | Change {
    const first = this.position;
    const commonTables = this.commonTables();
    return CHANGE_VERBS.includes(this.peek()) ? this.change(first, commonTables) : this.select(first, commonTables);
  }

  private names(): string[] | null {
    return this.peek() === "(" ? this.bracketed(() => this.list(() => this.name())) : null;
  }

  private commonTables(): CommonTable[] {
    if (!this.take("with")) return [];
    this.take("recursive");
    return this.list(() => {
      const name = this.name();
      const columns = this.names();
      this.expect("as");
      this.take("not");
      this.take("materialized");
      return { name, columns, select: this.bracketed(() => this.select()) };
    });
  }

  protected select(first = this.position, commonTables = this.commonTables()): Select {
    let arms: Select["arms"] = [];
    do {
      this.take("all");
      arms = arms.concat(this.take("values") ? this.list(() => this.valuesRow()) : [this.core()]);
    } while (this.takeAny("union", "intersect", "except"));
    const orderBy = this.orderBy();
    return { kind: "select", commonTables, arms, orderBy, limits: this.limits(), ...this.spanFrom(first) };
  }

  private limits(): Expression[] {
    if (!this.take("limit")) return [];
    const limit = this.expression();
    return this.takeAny("offset", ",") ? [limit, this.expression()] : [limit];
  }

  private valuesRow(): ValuesRow {
    const first = this.position;
    return { kind: "row", items: this.bracketed(() => this.expressions()), ...this.spanFrom(first) };
  }

  private core(): SelectCore {
    const first = this.position;
    const clauses = noClauses();
    this.expect("select");
    const isDistinct = this.take("distinct");
    this.take("all");
    const columns = this.list(() => this.resultColumn());
    const from = this.take("from") ? this.sources(clauses) : [];
    this.where(clauses);
    const groupBy = this.take("group", "by") ? this.expressions() : [];
    if (this.take("having")) clauses.others.push(this.expression());
    if (this.take("window")) {
      this.list(() => {
        this.next();
        this.expect("as");
        this.window(clauses);
      });
    }
    return { kind: "select", isDistinct, columns, from, groupBy, ...clauses, ...this.spanFrom(first) };
  }

  private where({ others }: Clauses): void {
    if (this.take("where")) others.push(this.expression());
  }

  private resultColumn(): ResultColumn {
    const first = this.position;
    if (this.take("*")) return { kind: "star", table: null, ...this.spanFrom(first) };
    if (this.peek(1) === "." && this.peek(2) === "*") {
      const table = this.name();
      this.position += 2;
      return { kind: "star", table, ...this.spanFrom(first) };
    }
    return { kind: "value", value: this.expression(), alias: this.alias(), ...this.spanFrom(first) };
  }

  private alias(): string | null {
    if (this.take("as")) return this.name();
    const token = this.tokens[this.position];
    const opensWindows = this.peek() === "window" && this.peek(2) === "as";
    return !token || token.kind === "symbol" || AFTER_ALIAS.has(this.peek()) || opensWindows ? null : this.name();
  }

  private qualifiedName(): { schema: string | null; table: string } {
    const name = this.name();
    return this.take(".") ? { schema: name, table: this.name() } : { schema: null, table: name };
  }

  /** `clauses` is null for the table that a change writes to, after which brackets hold columns and not arguments. */
  private source(clauses: Clauses | null): Source {
    const first = this.position;
    const named = this.opensSubquery()
      ? { schema: null, table: this.bracketed(() => this.select()) }
      : this.qualifiedName();
    const span = this.spanFrom(first);
    if (clauses && this.peek() === "(") clauses.others.push(...this.bracketed(() => this.expressions()));
    const alias = this.alias();
    if (this.take("indexed", "by")) this.next();
    else this.take("not", "indexed");
    return { ...named, alias, using: [], ...span };
  }

  private sources(clauses: Clauses): Source[] {
    const sources: Source[] = [];
    for (let isNatural = false; ; ) {
      const isGroup = this.peek() === "(" && !this.opensSubquery();
      const joined = isGroup ? this.bracketed(() => this.sources(clauses)) : [this.source(clauses)];
      const groupAlias = isGroup ? this.alias() : null;
      if (this.take("on")) clauses.others.push(this.expression());
      const using = isNatural ? "natural" : this.take("using") ? this.names() : null;
      for (const source of joined) {
        sources.push({ ...source, alias: groupAlias ?? source.alias, using: using ?? source.using });
      }
      isNatural = false;
      while (JOIN_WORDS.includes(this.peek())) isNatural = this.name() === "natural" || isNatural;
      if (!this.takeAny("join", ",")) return sources;
    }
  }

  private assignments(): Assignment[] {
    return this.list(() => {
      const columns = this.names() ?? [this.name()];
      this.next();
      return { columns, value: this.expression() };
    });
  }

  private change(first: number, commonTables: CommonTable[]): Change {
    const clauses = noClauses();
    const verb = this.name();
    if (this.take("or")) this.next();
    this.takeAny("into", "from");
    const target = this.source(null);
    const assignments = this.take("set") ? this.assignments() : [];
    const from = this.take("from") ? this.sources(clauses) : [];
    const inserts = (verb === "insert" || verb === "replace") && !this.take("default", "values");
    const inserted = inserts ? { columns: this.names(), rows: this.select() } : null;
    while (this.take("on", "conflict")) {
      // The conflict target must match an index as it is written, so it is left out of the tree.
      while (!this.take("do")) this.next();
      if (this.take("update", "set")) assignments.push(...this.assignments());
      else this.expect("nothing");
      this.where(clauses);
    }
    this.where(clauses);
    const returning = this.take("returning") ? this.list(() => this.resultColumn()) : [];
    clauses.keys.push(...this.orderBy());
    clauses.others.push(...this.limits());
    const parts = { commonTables, target, inserted, assignments, from, returning };
    return { kind: "change", ...parts, ...clauses, ...this.spanFrom(first) };
  }

  private definition(): SqlTree | null {
    this.takeAny("temp", "temporary");
    const kind = this.peek();
    if (!this.takeAny("table", "view", "trigger")) return null;
    this.take("if", "not", "exists");
    const { table: name } = this.qualifiedName();
    if (kind === "trigger") return this.trigger();
    if (kind === "table" && this.peek() === "(") {
      const close = closingIndex(this.tokens, this.position++);
      return this.columnsUpTo(close, name);
    }
    const columns = this.names();
    this.expect("as");
    return { kind: kind === "view" ? "view" : "copy", columns, select: this.select(), ...this.spanFrom(0) };
  }

  private addedColumn(): TableDefinition | null {
    const { table } = this.qualifiedName();
    if (!this.take("add")) return null;
    this.take("column");
    return this.columnsUpTo(this.tokens.length, table);
  }

  private columnsUpTo(end: number, name: string): TableDefinition {
    const columns: TableDefinition["columns"][number][] = [];
    const checks: Expression[] = [];
    const skip = () => {
      this.position = (this.peek() === "(" ? closingIndex(this.tokens, this.position) : this.position) + 1;
    };
    while (this.position < end) {
      const column = TABLE_CONSTRAINTS.includes(this.peek()) ? null : this.name();
      const typeStart = this.position;
      while (this.position < end && !AFTER_TYPE.includes(this.peek())) skip();
      const type = this.textFrom(typeStart);
      let generated: Expression | null = null;
      while (this.position < end && !this.take(",")) {
        if (this.take("check")) checks.push(this.bracketed(() => this.expression()));
        else if (this.take("as")) generated = this.bracketed(() => this.expression());
        else skip();
      }
      if (column !== null) columns.push({ name: column, type, generated });
    }
    this.position = this.tokens.length;
    return { kind: "table", name, columns, checks, ...this.spanFrom(0) };
  }

  private trigger(): Trigger {
    while (!this.take("on")) this.next();
    const { table } = this.qualifiedName();
    this.take("for", "each", "row");
    const when = this.take("when") ? this.expression() : null;
    const body: (Select | Change)[] = [];
    this.expect("begin");
    while (!this.take("end")) {
      body.push(this.selectOrChange());
      this.expect(";");
    }
    return { kind: "trigger", table, when, body, ...this.spanFrom(0) };
  }
}

/** Takes one statement that SQLite has accepted. Null for a kind that computes no values, such as `drop table`. */
export const parseSql = (sql: string): SqlTree | null => new Parser(sql, tokenize(sql, sqliteDialect)).whole();
