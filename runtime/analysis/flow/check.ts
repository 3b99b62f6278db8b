// Keeps text that the program did not write out of the places where text is obeyed.

import { type Builtin, parametersOf, type TextUse } from "../../builtins/declare.ts";
import type { Expr } from "../../syntax/ast.ts";
import type { Diagnostic } from "../../syntax/diagnostic.ts";
import type { Checker } from "../check/checker.ts";
import { builtinOf, type Edge } from "../graph/graph.ts";
import { literalText } from "../graph/literal-text.ts";
import { definitionOf, entryOf } from "../graph/targets.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isCall } from "../program/calls.ts";
import { STR } from "../program/kinds.ts";
import { joinedPieces } from "./addresses.ts";
import * as problems from "./catalogue.ts";
import { Flow } from "./flow.ts";
import { joinedTextOf, makersOf } from "./joined-text.ts";
import { deeper, describe, type Origin, type Path, part } from "./parts.ts";

interface Use {
  readonly builtin: Builtin;
  readonly index: number;
  /** From the argument to the text. */
  readonly path: Path;
  readonly usedAs: TextUse;
}

const usesOf = (builtin: Builtin): Use[] =>
  parametersOf(builtin).flatMap(({ usedAs }, index): Use[] => {
    if (usedAs === "body") return [{ builtin, index, path: [], usedAs: "markup" }];
    if (usedAs !== "headers") return usedAs ? [{ builtin, index, path: [], usedAs }] : [];
    return [".location" as const, ".Location" as const].map((name) => ({
      builtin,
      index,
      path: [name],
      usedAs: "redirect",
    }));
  });

/** The origins that each use refuses, in the order in which a message prefers to name them. */
const UNTRUSTED: Record<TextUse, readonly Origin["kind"][]> = {
  sql: ["request", "host", "outside"],
  markup: ["request", "host", "stored"],
  url: ["request", "host", "stored"],
  redirect: ["request"],
};

export function checkTextFlow({ analysis, typer, report }: Checker): void {
  const { escapedRules, scriptSources } = joinedTextOf(analysis);
  for (const hole of escapedRules) report(problems.styleEscaped(hole.at));
  const mentioned = new Set([...analysis.graph.edges.map(builtinOf), ...analysis.facts.lent.values()]);
  const uses = [...mentioned].flatMap((builtin) => (builtin ? usesOf(builtin) : []));
  const pageStreams = analysis.graph.edges.flatMap((edge) => (streamsPage(analysis, edge) && edge.call) || []);
  if (uses.length === 0 && scriptSources.length === 0 && pageStreams.length === 0) return;
  const flow = new Flow(analysis, typer);
  for (const edge of pageStreams.flatMap((stream) => flow.sendsOf(stream))) {
    const origin = flow.originOf(flow.argumentsOf(edge, 0), "markup", UNTRUSTED.markup);
    if (origin) report(problems.markupInjection(edge.at, describe(origin, edge.at), "send"));
  }
  for (const address of scriptSources) {
    const origin = opensWithSlash(analysis, address) ? null : flow.originOf([part(address)], "redirect");
    if (origin?.kind === "request") report(problems.scriptSourceOpen(address.at, describe(origin, address.at)));
  }
  for (const use of uses) {
    const { builtin, index, path, usedAs } = use;
    for (const edge of flow.callsOf(builtin)) {
      const given = flow.argumentsOf(edge, index);
      const upload = parametersOf(builtin)[index].usedAs === "body" && uploadSentAsPage(analysis, flow, use, edge);
      if (upload) report(upload);
      if (upload || isExempt(analysis, use, edge)) continue;
      const origin = flow.originOf(
        given.map((source) => deeper(source, path)),
        usedAs,
        UNTRUSTED[usedAs],
      );
      if (!origin) continue;
      const at = (!edge.argument && edge.call?.args[index]?.at) || edge.at;
      const problem = {
        sql: origin.kind === "outside" ? problems.sqlBuilt : problems.sqlInjection,
        markup: problems.markupInjection,
        redirect: problems.redirectOpen,
        url: problems.requestForgery,
      }[usedAs];
      report(problem(at, describe(origin, at), builtin.name));
    }
  }
}

const PAGE_TYPE = /^\s*(?:text\/html|application\/xhtml\+xml|image\/svg\+xml)/i;

/** The values that a map may have under a key, in any letter case. */
function valuesUnder(analysis: ProgramAnalysis, maps: readonly Expr[], key: string): Expr[] {
  const entriesOf = (map: Expr) => (map.kind === "map" ? map.entries : []);
  const spreadIn = (map: Expr) => entriesOf(map).find(({ kind }) => kind === "spread")?.value ?? null;
  return makersOf(analysis, maps, spreadIn)
    .flatMap(entriesOf)
    .flatMap((entry) => (entry.kind === "entry" && entry.key.toLowerCase() === key ? [entry.value] : []));
}

/** Whether one of them may be a content type in which a browser runs scripts. */
const hasPageType = (analysis: ProgramAnalysis, types: Expr[]): boolean =>
  makersOf(analysis, types).some((type) => type.kind === "string" && PAGE_TYPE.test(type.value));

/**
 * An upload that is kept in a database comes back as plain text, with nothing to mark it. So the check looks for the two
 * ways in which that becomes a page: a content type that came with it, or a page's type on text from a query.
 */
function uploadSentAsPage(
  analysis: ProgramAnalysis,
  flow: Flow,
  { builtin, index }: Use,
  edge: Edge,
): Diagnostic | null {
  const args = edge.argument ? [] : (edge.call?.args ?? []);
  const [body, headers] = [args[index], args[parametersOf(builtin).findIndex(({ usedAs }) => usedAs === "headers")]];
  if (!headers || !flow.mayBeText(body) || valuesUnder(analysis, [headers], "content-security-policy").length > 0)
    return null;
  const origin = flow.originOf([part(body)], "markup");
  if (!origin) return null;
  const types = valuesUnder(analysis, [headers], "content-type");
  const takesUploads = analysis.facts.intrinsics.has("read_upload");
  const mayBeVisitors = ({ kind, name }: Origin) => kind === "request" || (takesUploads && name.startsWith("db."));
  const chooser = flow.originOf(
    types.filter((type) => !fixesType(analysis, type)).map((type) => part(type)),
    "markup",
  );
  if (chooser && mayBeVisitors(chooser)) return problems.contentTypeOpen(body.at, describe(chooser, body.at));
  const isPage = origin.kind === "outside" && mayBeVisitors(origin) && hasPageType(analysis, types);
  return isPage ? problems.uploadAsPage(body.at, describe(origin, body.at)) : null;
}

/** In `text/csv; charset=${charset}`, the program has written the part that decides. */
function fixesType(analysis: ProgramAnalysis, type: Expr): boolean {
  const [first] = joinedPieces(analysis, type) ?? [];
  return (typeof first === "object" ? literalText(analysis, first) : first)?.includes(";") ?? false;
}

function streamsPage(analysis: ProgramAnalysis, edge: Edge): boolean {
  const options = builtinOf(edge)?.lendsFunctions ? (edge.call?.args.slice(1) ?? []) : [];
  if (options.length === 0) return false;
  const headers = valuesUnder(analysis, options, "headers");
  return hasPageType(analysis, [
    ...valuesUnder(analysis, options, "type"),
    ...valuesUnder(analysis, headers, "content-type"),
  ]);
}

/** Whether the way in which a call is written makes any text safe for it. */
function isExempt(analysis: ProgramAnalysis, { builtin, index, path, usedAs }: Use, edge: Edge): boolean {
  const args = edge.argument ? [] : (edge.call?.args ?? []);
  const isOn = (option: string) => {
    const options = args[parametersOf(builtin).findIndex(({ options }) => options?.[option])];
    const flag = options && entryOf(definitionOf(analysis, options), option);
    const value = flag && definitionOf(analysis, flag);
    return value?.kind === "bool" && value.value;
  };
  if (parametersOf(builtin)[index].usedAs === "body") {
    const headers = args[parametersOf(builtin).findIndex(({ usedAs }) => usedAs === "headers")];
    // Only text is sent as it stands: bytes go as a download, and a response or a file keeps its own protection.
    return (
      !headers ||
      !(analysis.kindsOf(args[index]) & STR) ||
      !hasPageType(analysis, valuesUnder(analysis, [headers], "content-type"))
    );
  }
  if (usedAs === "url") return isOn("public_only");
  if (usedAs === "markup" && parametersOf(builtin).some(({ options }) => options?.html)) return !isOn("html");
  // The emitter makes `raw(t(...))` and a redirect to `/${page}` safe, but only where the builtin is called directly.
  const text = args[index];
  if (!text || path.length > 0 || edge.call?.callee.kind !== "builtin") return false;
  if (usedAs === "markup") return analysis.asCallOf(text, "t") !== null;
  return usedAs === "redirect" && opensWithSlash(analysis, text);
}

/** Whether an address is written like `/${page}`, which the emitter keeps on the site. */
function opensWithSlash(analysis: ProgramAnalysis, address: Expr): boolean {
  const [first] = isCall(address) ? [] : (joinedPieces(analysis, address) ?? []);
  return first === "/" || (typeof first === "object" && first.kind === "string" && first.value === "/");
}
