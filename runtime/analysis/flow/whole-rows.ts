// A result is cut to its declared type before it is sent to a page. With none declared, `select *` would send every
// column that the table has, or is later given, such as a password's hash.

import type { FunctionNode, Node } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import type { Checker } from "../check/checker.ts";
import { isComponent, isFunction, mentions } from "../graph/graph.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { resultsOf } from "../program/exits.ts";
import { namesFields } from "../program/outgoing.ts";
import { rowsUndeclared, secretSent } from "./catalogue.ts";
import { describe } from "./check.ts";
import { Flow } from "./flow.ts";
import { part } from "./parts.ts";

const SECRET_COLUMN =
  /password|passwd|secret|hash|digest|token|(?:^|_)(?:pass|pwd?|salt|t?otp|pin)(?:_|$)|(?:api|private|access)_?key/i;

const namesSecret = (column: string) => SECRET_COLUMN.test(column);

/** The server fns that a page names, and the names of the fields that its code reads. */
function surveyPages(analysis: ProgramAnalysis): { called: FunctionNode[]; fieldsRead: Set<string> } {
  const { graph, facts } = analysis;
  const reached = graph.reachedFrom(
    facts.views.filter(isComponent),
    (edge) => mentions(edge) && !(isFunction(edge.from) && edge.from.server),
  );
  const functions = [...reached].filter(isFunction);
  const fieldsRead = new Set<string>();
  for (const fn of functions.filter(({ server }) => !server))
    walk(fn, (node) => {
      if (node.kind === "field") fieldsRead.add(node.name);
      else if (node.kind === "entryPattern") for (const key of node.keys) fieldsRead.add(key);
    });
  return { called: functions.filter(({ server }) => server), fieldsRead };
}

export function checkRowsSent({ analysis, typer, database, report }: Checker): void {
  if (!analysis.facts.usesDatabase) return;
  const { called, fieldsRead } = surveyPages(analysis);
  const undeclared = called.filter(({ result }) => !namesFields(analysis, result));
  if (undeclared.length === 0) return;
  const unreadColumns = (query: Node) => {
    const columns = database.rowOf(query)?.fields;
    return columns ? [...columns.keys()].filter((name) => !fieldsRead.has(name)) : null;
  };
  const ofSecrets = new Flow(analysis, typer, (query) => unreadColumns(query)?.some(namesSecret) ?? false);
  const ofUnread = new Flow(analysis, typer, (query) => unreadColumns(query)?.length !== 0);
  for (const fn of undeclared) {
    const sent = resultsOf(fn).flatMap((result) => (result ? part(result) : []));
    const secret = ofSecrets.originOf(sent, "whole row");
    const origin = secret ?? ofUnread.originOf(sent, "whole row");
    if (origin) report((secret ? secretSent : rowsUndeclared)(fn.nameAt, `${fn.name}`, describe(origin, fn.nameAt)));
  }
}
