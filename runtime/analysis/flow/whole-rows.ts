// A result is cut to its declared type before it is sent to a page. With none declared, `select *` would send every
// column that the table has, or is later given, such as a password's hash.

import { parametersOf } from "../../builtins/declare.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Expr, FunctionNode, Node } from "../../syntax/ast.ts";
import { walk } from "../../syntax/walk.ts";
import type { Checker } from "../check/checker.ts";
import { PropReads } from "../components/prop-reads.ts";
import { argumentFor } from "../graph/build.ts";
import { builtinOf, isComponent, isFunction, leadsToIntrinsic, mentions, type Vertex } from "../graph/graph.ts";
import { strangersOf } from "../guards/strangers.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { branchesOf, findOwn, resultsOf } from "../program/exits.ts";
import { namesFields } from "../program/outgoing.ts";
import { routesOf } from "../resolve/routes.ts";
import { passwordSent, rowsUndeclared, secretSent } from "./catalogue.ts";
import { Flow } from "./flow.ts";
import { describe, part } from "./parts.ts";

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

/** Narrower than `namesSecret`, since an API may well answer with a new token, a commit's hash or a stored password. */
const PASSWORD_HASH =
  /^(?:(?:password|passwd|pass|pwd?)_?(?:hash|digest)|(?:hashed|encrypted|crypted)_?(?:password|passwd|pwd?))$/i;

/** In a program that hashes passwords, a column of one of these plain names holds the hash. */
const PASSWORD = /^(?:password|passwd|pass|pwd?)$/i;

/** Whoever reads one of these can take the account over, and its owner gets it by mail or only once. */
const ACCOUNT_KEY =
  /^(?:(?:password_?)?reset|reset_?password|verify|verification|confirm|confirmation|remember)_?token$|^(?:t?otp|mfa|two_?factor)_?secret$/i;

const hashesPasswords = oncePerProgram(({ graph }) =>
  graph.edges.some((edge) => leadsToIntrinsic(edge, "crypto.hash_password")),
);

const opensAccount = (analysis: ProgramAnalysis, column: string) =>
  PASSWORD_HASH.test(column) || ACCOUNT_KEY.test(column) || (PASSWORD.test(column) && hashesPasswords(analysis));

/** Routes, tools and props send whole rows by design, so only the columns that are never meant to leave are reported. */
export function checkAccountKeysSent({ analysis, typer, database, report }: Checker): void {
  if (!analysis.facts.usesDatabase) return;
  const keysFoundBy = (query: Node) => {
    const columns = [...(database.rowOf(query)?.fields?.keys() ?? [])];
    // A table of keys is listed for their owner, but a table of people is listed for others.
    const isOwnRow = analysis.asCallOf(query, "db.one") && strangersOf(analysis).dependsOnVisitor(query);
    const isOfPerson = !isOwnRow && (columns.includes("email") || columns.includes("username"));
    return columns.filter(
      (column) => opensAccount(analysis, column) || (isOfPerson && /^api_?(?:key|token)$/i.test(column)),
    );
  };
  const queries = analysis.graph.edges.filter((edge) => builtinOf(edge)?.effects?.includes("db"));
  const keys = new Set(queries.flatMap(({ node }) => keysFoundBy(node)));
  if (keys.size === 0) return;
  const leavesSecretIn = (key: Expr | undefined) => key?.kind === "string" && !keys.has(key.value);
  const flows = new Map<string, Flow>();
  const check = (sender: string, code: Vertex, values: readonly (Expr | null)[]) => {
    const replaced = keysReplacedBy(analysis, code, keys);
    const keepsKey = (query: Node) => keysFoundBy(query).some((key) => !replaced.includes(key));
    const flow = getOrAdd(flows, `${replaced}`, () => new Flow(analysis, typer, keepsKey, leavesSecretIn));
    for (const value of values) {
      const origin = value && flow.originOf([part(bodyOf(analysis, value))], "whole row");
      if (origin) report(passwordSent(value.at, sender, describe(origin, value.at)));
    }
  };
  const tools = [...analysis.graph.parents.keys()].filter(isFunction).filter(({ mcp }) => mcp);
  const senders = [
    ...routesOf(analysis.names).map(({ route, path }) => ({ fn: route.handler, name: `${route.method} ${path}` })),
    ...tools.map((fn) => ({ fn, name: `${fn.name}` })),
  ];
  for (const { fn, name } of senders) {
    if (namesFields(analysis, fn.result)) continue;
    const replies = findOwn(fn.body, (node) => node.kind === "reply").flatMap(({ value }) => branchesOf(value));
    check(name, fn, [...resultsOf(fn), ...replies]);
  }
  for (const { component, from, value } of propsSentWhole(analysis)) check(`<${component.name}>`, from, [value]);
}

/** The values of props that are written into the page with all their fields. */
function propsSentWhole(analysis: ProgramAnalysis) {
  const reads = new PropReads(analysis);
  return analysis.facts.views.filter(isComponent).flatMap((component) =>
    component.params.flatMap((param, index) => {
      const read = namesFields(analysis, param.type) ? null : reads.ofParameter(param);
      if (read !== "whole" && read?.items !== "whole") return [];
      const tags = analysis.graph.edgesTo(component).filter(({ from }) => !isComponent(from));
      return tags.map((tag) => ({ component, from: tag.from, value: argumentFor(tag, component, index) ?? null }));
    }),
  );
}

/** The body that a call such as `respond(201, user)` is given, and otherwise the result itself. */
function bodyOf(analysis: ProgramAnalysis, result: Expr): Expr {
  const call = isCall(result) ? analysis.callOf(result) : null;
  const parameters = call?.callee.kind === "builtin" ? parametersOf(call.callee.builtin) : [];
  return call?.args[parameters.findIndex(({ usedAs }) => usedAs === "body")] ?? result;
}

/** With `{ ...user, password_hash: null }` or `set(user, "password_hash", null)`, the program has seen to that one key. */
function keysReplacedBy(analysis: ProgramAnalysis, code: Vertex, keys: ReadonlySet<string>): string[] {
  const keysIn = (node: Node): string[] => {
    if (node.kind === "string") return [node.value];
    const entries = node.kind === "map" && node.entries.some(({ kind }) => kind === "spread") ? node.entries : [];
    return entries.flatMap((entry) => (entry.kind === "entry" ? entry.key : []));
  };
  const reached = [...analysis.graph.reachedFrom([code], mentions)].filter(isFunction);
  const named = new Set(reached.flatMap(({ body }) => findOwn(body, () => true).flatMap(keysIn)));
  return [...keys].filter((key) => named.has(key));
}
