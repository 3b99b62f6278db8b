import { REQUEST_FIELDS } from "../analysis/check/routes.ts";
import { isCall } from "../analysis/program/calls.ts";
import { ANY, MAP, NULL, typeKinds } from "../analysis/program/kinds.ts";
import { signatureOf } from "../analysis/program/signatures.ts";
import type { Binding, Declaration } from "../analysis/resolve/names.ts";
import { type Builtin, parameterAt } from "../builtins/declare.ts";
import type { Expr, Node } from "../syntax/ast.ts";
import { eachChild } from "../syntax/walk.ts";
import { CONTEXTUAL_WORDS, KEYWORDS, TYPE_WORDS } from "../syntax/words.ts";
import { type Description, describeBinding, describeBuiltin, describeField, describeType } from "./describe.ts";
import { sqlNamesAt } from "./sql.ts";
import { endsInText, SQL_WORDS, wordBefore } from "./typing.ts";
import { type Project, View, withTexts } from "./view.ts";

export interface Completion {
  readonly label: string;
  readonly kind: "function" | "variable" | "type" | "module" | "field" | "keyword";
  /** Its signature. */
  readonly detail?: string;
  readonly summary?: string;
}

const offer = (label: string, kind: Completion["kind"], about?: Description): Completion => ({
  label,
  kind,
  detail: about?.heading,
  summary: about?.text || undefined,
});

const offerBuiltin = (builtin: Builtin) =>
  offer(builtin.name.replace(/.*\./, ""), "constant" in builtin ? "variable" : "function", describeBuiltin(builtin));

const lineStartAt = (text: string, offset: number) => text.lastIndexOf("\n", offset - 1) + 1;

/**
 * Half-typed code seldom parses. So the program is analysed with a placeholder name at the cursor, and if need be with
 * the line's brackets closed.
 */
function viewAt(project: Project, path: string, text: string, offset: number): View {
  const after = text.slice(offset);
  const viewWith = (inserted: string) =>
    new View(withTexts(project, new Map([[path, text.slice(0, offset) + inserted + after]])));
  const view = viewWith("x");
  if (view.nodesAt(path, offset).at(-1)?.kind !== "invalid") return view;
  const open: string[] = [];
  for (const character of text.slice(lineStartAt(text, offset), offset)) {
    if ("([{".includes(character)) open.unshift(")]}"["([{".indexOf(character)]);
    else if (character === open[0]) open.shift();
  }
  return viewWith(`x${open.join("")}`);
}

/** The nodes that hold the cursor when it is on a word that could be completed. In a comment, it is some node around it. */
const COMPLETED = new Set(["name", "field", "namedType", "namePattern", "invalid"]);

/** Offers nothing once the word is complete, so that Enter starts a new line instead of accepting an offer. */
export function completionsAt(project: Project, path: string, text: string, offset: number): Completion[] {
  const offers = offersAt(project, path, text, offset);
  const word = wordBefore(text, offset);
  return offers.some(({ label }) => label === word) ? [] : offers;
}

/** Only names that begin as the word does: editors match loosely, and would turn `id` into `uuid`. */
function sqlOffers(view: View, literal: Node, text: string, offset: number): Completion[] {
  const before = text.slice(literal.at.start, offset);
  const word = wordBefore(text, offset).toLowerCase();
  const isInSqlText = /'|--/.test(before.slice(1).replace(/'[^']*'|--.*\n/g, ""));
  const isAlias = /\bas\s+\w*$/i.test(before) || (word !== "" && new RegExp(`\\bas\\s+${word}\\b`, "i").test(before));
  if (isInSqlText || isAlias || SQL_WORDS.has(word)) return [];
  const names = sqlNamesAt(view, literal, before).filter(({ name }) => name.toLowerCase().startsWith(word));
  return [...new Map(names.map((one) => [one.name, offer(one.name, one.isTable ? "type" : "field", one)])).values()];
}

function offersAt(project: Project, path: string, text: string, offset: number): Completion[] {
  const isAfterMcp = /^[ \t]*(?:\w+[ \t]+)*fn[ \t]+mcp[ \t]+\w*$/.test(text.slice(lineStartAt(text, offset), offset));
  if (isAfterMcp) return [offer("resource", "keyword"), offer("prompt", "keyword")];
  const view = viewAt(project, path, text, offset);
  const nodes = view.nodesAt(path, offset);
  const [node, parent] = nodes.toReversed();
  const options = optionsAt(view, nodes, offset);
  if (options) return options;
  if (node?.kind === "string" || node?.kind === "template") return sqlOffers(view, node, text, offset);
  if (!node || !COMPLETED.has(node.kind)) return [];
  if (node.kind === "invalid" && endsInText(text.slice(Math.min(node.at.start, lineStartAt(text, offset)), offset)))
    return [];
  // A new variable's name is the author's to invent. In an arm, the word may be a type.
  if (node.kind === "namePattern" && parent.kind !== "arm" && parent.kind !== "entryPattern") return [];
  if (node.kind === "field") return members(view, node.target);
  if (parent?.kind === "method" && parent.name === node) return members(view, parent.receiver);
  const [, owner] = /([\p{L}\p{N}_]*)\.[\p{L}\p{N}_]*$/u.exec(text.slice(Math.max(0, offset - 200), offset)) ?? [];
  if (owner !== undefined && node.kind === "invalid") return view.analysis.membersOf(owner).map(offerBuiltin);
  // A word such as `state` is complete, though it is not among the offers.
  if (CONTEXTUAL_WORDS.some((word) => word === wordBefore(text, offset))) return [];
  return namesOffered(view, nodes, path === project.extra?.path);
}

/** Every name and keyword that may stand inside the last of `nodes`. Of two with one label, the later counts. */
function namesOffered(view: View, nodes: readonly Node[], isInTests: boolean): Completion[] {
  const { names } = view.analysis;
  const offers = [
    ...[...names.builtins.values()]
      .filter((builtin) => !builtin.name.includes(".") && (builtin.where !== "test" || isInTests))
      .map(offerBuiltin),
    ...[...names.modules].map((name) => offer(name, "module")),
    ...[...TYPE_WORDS]
      .filter((word) => !names.builtins.has(word) && !names.modules.has(word))
      .map((word) => offer(word, "type")),
    ...[...KEYWORDS].map((word) => offer(word, "keyword")),
    ...(nodes.some((one) => one.kind === "route" || (one.kind === "function" && one.server))
      ? [offer("request", "variable")]
      : []),
    ...[...names.types.values()].map((type) => offer(type.name, "type", describeType(type))),
    ...bindingsInReach(view, nodes).map((binding) =>
      offer(
        binding.name,
        binding.declaration.kind === "function" ? "function" : "variable",
        describeBinding(view, binding),
      ),
    ),
  ];
  return [...new Map(offers.map((one) => [one.label, one])).values()];
}

/** In the map of options of a builtin's call: the options that are left, or the texts that one of them can be. */
function optionsAt({ analysis }: View, nodes: readonly Node[], offset: number): Completion[] | null {
  const map = nodes.findLast((node) => node.kind === "map");
  const call = nodes.filter(isCall).find((node) => map && analysis.callOf(node).args.includes(map));
  if (!map || !call) return null;
  const { callee, args } = analysis.callOf(call);
  const options = callee.kind === "builtin" && parameterAt(callee.builtin, args.indexOf(map))?.options;
  if (!options) return null;
  const entries = map.entries.filter((one) => one.kind === "entry");
  const entry = entries.find((one) => nodes.includes(one));
  if (entry && offset <= entry.at.start + entry.key.length) {
    return Object.entries(options)
      .filter(([name]) => !entries.some((other) => other !== entry && other.key === name))
      .map(([name, { type, about }]) => offer(name, "field", { heading: `${name}: ${type}`, text: about }));
  }
  if (entry?.value.kind !== "string" || !Object.hasOwn(options, entry.key)) return null;
  return [...options[entry.key].type.matchAll(/"([^"]*)"/g)].map(([, choice]) => offer(choice, "keyword"));
}

const SCOPES = new Set(["block", "function", "for", "arm", "route", "group", "test"]);

/** Outer ones first, so that an inner one of the same name replaces them. */
function bindingsInReach({ analysis: { names } }: View, nodes: readonly Node[]): Binding[] {
  const found = [...names.topLevel.values()].flatMap((bindings) =>
    [...bindings.values()].filter(({ isPrivate }) => !isPrivate),
  );
  const collect = (node: Node) => {
    const binding = names.bindings.get(node as Declaration);
    if (binding) found.push(binding);
    if (!SCOPES.has(node.kind)) eachChild(node, collect);
  };
  for (const scope of nodes) if (scope.kind === "file" || SCOPES.has(scope.kind)) eachChild(scope, collect);
  return found;
}

/** After a dot: a module's builtins, or the value's fields and the builtins that take it first. */
function members({ analysis, typer }: View, target: Expr): Completion[] {
  const meaning = target.kind === "name" ? analysis.meaningOf(target) : null;
  if (meaning?.kind === "module" && target.kind === "name") return analysis.membersOf(target.name).map(offerBuiltin);
  if (meaning?.kind === "request") return REQUEST_FIELDS.map((name) => offer(name, "field"));
  const { kinds, fields } = typer.of(target);
  const takesIt = (builtin: Builtin) => {
    const first = signatureOf(builtin).params?.[0];
    return (
      builtin.pure &&
      !builtin.name.includes(".") &&
      first &&
      typeKinds(first.type) !== ANY &&
      typeKinds(first.type) & kinds & ~NULL
    );
  };
  const ownFields = kinds & MAP ? [...(fields ?? [])] : [];
  return [
    ...ownFields.map(([name, type]) => offer(name, "field", describeField(name, type()))),
    ...[...analysis.names.builtins.values()].filter(takesIt).map(offerBuiltin),
  ];
}
