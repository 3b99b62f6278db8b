// A field of null is null, and null is false. So a guard that refuses only when it finds something never refuses here:
//
//   let invite = db.one("select * from invites where code = ?", code)?
//   if invite.used == 1 { reply 410 }        // a made-up code has no row, and passes
//   if session().is_banned { reply 403 }     // and no `set_session` has that key

import { namesCredential } from "../../db/sql/secrets.ts";
import type { Expr, Field, Let } from "../../syntax/ast.ts";
import type { Checker, Rule } from "../check/checker.ts";
import { nearName } from "../check/near.ts";
import { argumentsIn, insertsInto, type Phrase, statementAt, statementsAt } from "../database/clauses.ts";
import { makersOf } from "../flow/joined-text.ts";
import { leadsToIntrinsic } from "../graph/graph.ts";
import { definitionOf } from "../graph/targets.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { findOwn } from "../program/exits.ts";
import { parentsOf } from "../program/parents.ts";
import { guardIneffective } from "./catalogue.ts";
import { guardTests } from "./guard-tests.ts";
import { refusingMatches, supplierOf } from "./matches.ts";

export const missingValueRule: Rule = (checker, node, { fn }) => {
  if (node.kind === "let" && fn) checkMissingRow(checker, node, fn.body);
  else if (node.kind === "field") checkUnsetKey(checker, node);
};

/** How a guard treats a null in this place; null if the place is in no guard's test. */
function verdictOnNull(analysis: ProgramAnalysis, value: Expr): "passes" | "refused" | null {
  const admitsWhen = guardTests(analysis).get(value);
  if (admitsWhen !== undefined) return admitsWhen ? "refused" : "passes";
  const test = parentsOf(analysis).get(value);
  if (test?.kind !== "binary" || !guardTests(analysis).has(test)) return null;
  const isNullTest = test.left.kind === "null" || test.right.kind === "null";
  const isEquality = test.operator === "==" || test.operator === "!=";
  return isEquality && refusingMatches(analysis).has(test) !== isNullTest ? "passes" : "refused";
}

const SPENT = /^(?:is_)?(?:used|redeemed|claimed|consumed|revoked|expired)(?:_at|_by)?$/;
const LISTS_REFUSED = /revoked|block|ban|den[yi]/;

/** A code that can be spent is proof only if it has a row. Any other row, such as a ban's, may rightly be missing. */
function checkMissingRow({ analysis, report }: Checker, { pattern, value }: Let, around: Expr): void {
  const query = pattern.kind === "namePattern" && statementAt(analysis, definitionOf(analysis, value), "db.one");
  if (!query || query.tables.some((table) => LISTS_REFUSED.test(table))) return;
  const showsSecret = (condition: Phrase) =>
    (namesCredential(condition.words[0] ?? "") || /^(?:code|key)$/.test(condition.words[0])) &&
    argumentsIn(condition).some((given) => supplierOf(analysis, given) === "request");
  const uses = analysis.names.bindingOf(pattern).references.map((use) => parentsOf(analysis).get(use));
  if (!query.where.flat().some(showsSecret) || !uses.every((use): use is Field => use?.kind === "field")) return;
  const test = uses.find((use) => SPENT.test(use.name) && verdictOnNull(analysis, use) === "passes");
  if (!test || uses.some((use) => verdictOnNull(analysis, use) === "refused")) return;
  const statements = findOwn(around, () => true).flatMap((node) => statementsAt(analysis, node));
  if (!insertsInto(statements, query.tables[0]))
    report(
      guardIneffective(
        test.at,
        `this guard lets the visitor in when there is no row, since \`${pattern.name}\` is then null`,
        "refuse that first, as in `db.one(...) ?? reply 404`",
      ),
    );
}

/** The keys that a session may have; null unless the program spells out all that it stores there. */
const sessionKeys = oncePerProgram((analysis): readonly string[] | null => {
  const stores = analysis.graph.edges.filter((edge) => leadsToIntrinsic(edge, "set_session"));
  const isSpelledOut = (node: Expr) =>
    node.kind === "map"
      ? node.entries.every(({ kind, value }) => kind === "entry" || analysis.asCallOf(value, "session"))
      : node.kind === "null";
  const stored = makersOf(
    analysis,
    stores.flatMap(({ call, node }) => call?.args[0] ?? (node as Expr)),
  );
  if (stored.length === 0 || !stored.every(isSpelledOut)) return null;
  // A token's session and a test's are maps too, so every map's keys count.
  return [...parentsOf(analysis).keys()].flatMap((node) => (node.kind === "entry" ? node.key : []));
});

function checkUnsetKey({ analysis, report }: Checker, node: Field): void {
  if (!analysis.asCallOf(definitionOf(analysis, node.target), "session")) return;
  const keys = verdictOnNull(analysis, node) === "passes" && sessionKeys(analysis);
  if (!keys || keys.includes(node.name)) return;
  const near = nearName(node.name, keys);
  report(
    guardIneffective(
      node.nameAt,
      `no \`set_session\` stores \`${node.name}\`, so this guard refuses no one`,
      near ? `did you mean \`${near}\`?` : "store it at sign-in, or look it up in the database",
    ),
  );
}
