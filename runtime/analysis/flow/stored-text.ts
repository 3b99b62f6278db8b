// Stored text may be a page that the site's owner wrote, so `raw(page.html)` is trusted. But a program that adds tags to it,
// as `raw(replace(note.body, "\n", "<br>"))` does, takes it for plain text. That is reported if visitors write to its table.

import type { Expr } from "../../syntax/ast.ts";
import type { Checker } from "../check/checker.ts";
import { type Edge, leadsToIntrinsic } from "../graph/graph.ts";
import { literalText } from "../graph/literal-text.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { joinedPieces } from "./addresses.ts";
import { storedTextInMarkup } from "./catalogue.ts";
import type { Flow } from "./flow.ts";
import { makersOf } from "./joined-text.ts";
import { describe, type Origin, part } from "./parts.ts";

const WRITTEN_TABLE = /\b(?:into|update)\s+\W?(\w+)/i;

export class StoredText {
  private queries: ReadonlySet<Origin["at"]> | undefined;

  constructor(
    private readonly analysis: ProgramAnalysis,
    private readonly flow: Flow,
    private readonly report: Checker["report"],
  ) {}

  /** `text` is sent as markup, and some of it comes from outside the program. */
  check(text: Expr | undefined): void {
    const addsTags = (maker: Expr) => this.addsTags(maker);
    for (const maker of makersOf(this.analysis, text ? [text] : [], undefined, addsTags).filter(addsTags)) {
      const origin = this.flow.originOf([part(maker)], "markup");
      this.queries ??= this.queriesOfVisitorsText();
      if (origin && this.queries.has(origin.at)) this.report(storedTextInMarkup(maker.at, describe(origin, maker.at)));
    }
  }

  private addsTags(maker: Expr): boolean {
    const { analysis } = this;
    const call = analysis.asCall(maker);
    const pieces =
      joinedPieces(analysis, maker) ?? (call?.callee.kind === "builtin" && call.callee.builtin.pure ? call.args : []);
    return pieces.some((piece) => /<\w/.test((typeof piece === "string" ? piece : literalText(analysis, piece)) ?? ""));
  }

  /** The places of the queries that read a table to which request text is written. */
  private queriesOfVisitorsText(): ReadonlySet<Origin["at"]> {
    const { analysis, flow } = this;
    const sqlOf = ({ call }: Edge) => (call?.args[0] && literalText(analysis, call.args[0])?.toLowerCase()) || "";
    const storesRequestText = ({ call }: Edge) =>
      flow.originOf(call?.args.slice(1).map((value) => part(value)) ?? [], "markup")?.kind === "request";
    const statements = analysis.graph.edges.filter((edge) => leadsToIntrinsic(edge, "db.exec", "db.one", "db.query"));
    const writes = statements.filter((edge) => WRITTEN_TABLE.test(sqlOf(edge)) && storesRequestText(edge));
    const tables = new Set(writes.map((edge) => WRITTEN_TABLE.exec(sqlOf(edge))?.[1]));
    const readsTheirText = (sql: string) =>
      !/^\s*select\s+count\(/.test(sql) && sql.split(/\W+/).some((word) => tables.has(word));
    return new Set(statements.filter((edge) => readsTheirText(sqlOf(edge))).map(({ at }) => at));
  }
}
