import type { Name, Node, Use } from "../../syntax/ast.ts";
import { FOREIGN_WORDS } from "../../syntax/habits.ts";
import { isWithin, walk } from "../../syntax/walk.ts";
import { oncePerProgram, type ProgramAnalysis } from "../program/analysis.ts";
import { dottedName, isCall, withoutPipe } from "../program/calls.ts";
import { findOwn } from "../program/exits.ts";
import { enclosing } from "../program/parents.ts";
import { calleeName } from "../program/survey.ts";
import { sourcePath } from "../resolve/files.ts";
import type { Names } from "../resolve/names.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { FOREIGN_NAMES } from "./foreign-names.ts";
import { MAX_SUGGESTIONS, nearName } from "./near.ts";

export const nameRule: Rule = (checker, node, { parent }) => {
  const { analysis, names, report } = checker;
  if (node.kind === "use" && !node.isJavaScript) checkUse(checker, node);
  if (node.kind === "name") checkName(checker, node, parent);
  if (node.kind === "namedType" && !names.types.has(node.name) && !isInBrokenCode(analysis, node.name)) {
    const near = nearName(node.name, names.types.keys()) ?? FOREIGN_TYPES.get(node.name) ?? null;
    report(problems.typeUnknown(node.at, node.name, near));
  }
  if (node.kind === "assign" && node.target.kind === "name" && !analysis.variableOf(node.target)) {
    const { kind } = analysis.meaningOf(node.target);
    const what = kind === "binding" ? "a function" : kind === "request" ? "the request" : `a ${kind}`;
    if (kind !== "unknown") report(problems.nameNotVariable(node.target.at, node.target.name, what));
  }
};

const FOREIGN_TYPES = new Map(
  Object.entries({
    String: "str",
    Int: "int",
    Number: "num",
    Float: "float",
    Bool: "bool",
    Boolean: "bool",
    Array: "list",
    List: "list",
    Map: "map",
    Object: "map",
  }),
);

function checkUse({ analysis, names, report }: Checker, use: Use): void {
  const file = names.fileOf(use);
  const offered = file && names.topLevel.get(file);
  if (!file || !offered) {
    report(problems.fileMissing(use.pathAt, sourcePath(use.path)));
    return;
  }
  for (const { original, at } of use.taken ?? []) {
    if (offered.get(original)?.isPrivate) report(problems.namePrivate(at, original, file.path));
    if (offered.has(original) || names.types.has(original) || isInBrokenCode(analysis, original)) continue;
    report(problems.importMissing(at, original, file.path, nearName(original, offered.keys())));
  }
}

/** The member that `module.name` names, wherever it stands. */
function memberAfter(module: Name, parent: Node | null) {
  const member = parent && dottedName(withoutPipe(parent));
  return member?.owner === module ? member : null;
}

function checkName(checker: Checker, node: Name, parent: Node | null): void {
  const { analysis, names, report, typer } = checker;
  const { name, at } = node;
  const meaning = analysis.meaningOf(node);
  const call = parent && isCall(parent) && calleeName(parent) === node ? analysis.callOf(parent) : null;
  // In `x.f(a)`, an unknown `f` is no mistake if it may be a module's member or an entry of the map `x`.
  if (call && (call.name !== name || typer.mayCallEntry(call))) return;
  if (meaning.kind === "module") {
    const member = memberAfter(node, parent);
    if (!member || analysis.memberOf(name, member.name)) return;
    const full = `${name}.${member.name}`;
    const members = analysis.membersOf(name).map((one) => one.name);
    const near = nearName(full, members) ?? (names.builtins.has(member.name) ? member.name : null);
    report(problems.nameUnknown(member.at, full, near, `see the reference for what \`${name}\` has`));
  } else if (meaning.kind === "unknown") {
    reportUnknown(checker, node, parent);
  } else if (meaning.kind === "binding") {
    const { declaration } = meaning.binding;
    const rivalFiles = names.ambiguous.get(node)?.map((one) => one.declaration.at.file);
    if (rivalFiles) report(problems.nameAmbiguous(at, name, rivalFiles));
    if (names.untaken.has(node)) report(problems.nameNotTaken(at, name, declaration.at.file));
    if (names.premature.has(node)) report(problems.nameBeforeLet(at, name, declaration.at.line));
  }
}

/** As `role` is in `route POST / { form: { role: "viewer" | "editor" } }`, which makes no variable. */
function isOnlyMatched(analysis: ProgramAnalysis, node: Name): boolean {
  const route = enclosing(analysis, node, "route");
  const isOfName = (entry: Node) => entry.kind === "entryPattern" && entry.name === node.name;
  return route?.kind === "route" && !!route.request && findOwn(route.request, isOfName).length > 0;
}

function reportUnknown({ analysis, names, report }: Checker, node: Name, parent: Node | null): void {
  const { name, at } = node;
  if (isInBrokenCode(analysis, name) || isFailedImport(names, node)) return;
  const elsewhere = names.topLevelNamed(name);
  const paths = elsewhere.filter(({ isPrivate }) => !isPrivate).map(({ declaration }) => declaration.at.file);
  const member = memberAfter(node, parent);
  const written = member && FOREIGN_NAMES.has(`${name}.${member.name}`) ? `${name}.${member.name}` : name;
  const instead = FOREIGN_NAMES.get(written) ?? FOREIGN_WORDS.get(written);
  const stage = parent && withoutPipe(parent);
  const receiver = stage?.kind === "method" && stage.receiver.kind === "name" ? stage.receiver.name : null;
  const hiddenModule = names.builtins.has(`${receiver}.${name}`) && receiver;
  const near = () => (suggestionsOf(analysis).left-- > 0 ? nearName(name, namesInReach(names, node)) : null);
  if (paths.length > 1) report(problems.nameAmbiguous(at, name, paths));
  else if (elsewhere.length > 0) report(problems.namePrivate(at, name, elsewhere[0].declaration.at.file));
  else if (hiddenModule)
    report(
      problems.nameUnknown(at, name, null, `your own \`${hiddenModule}\` hides the module that has it: rename yours`),
    );
  else if (instead) report(problems.habitForeign(at, written, instead));
  else if (parent?.kind === "element" && parent.view === node) report(problems.viewUnknown(at, name, near()));
  else if (name === "request")
    report(problems.nameUnknown(at, name, null, "only routes and `server fn`s see `request`: pass it as an argument"));
  else if (isOnlyMatched(analysis, node))
    report(
      problems.nameUnknown(at, name, null, `the route's pattern only tests this field: write \`as ${name}\` after it`),
    );
  else report(problems.nameUnknown(at, name, near(), `declare it with \`let ${name} = ...\` or \`fn ${name}(...)\``));
}

const suggestionsOf = oncePerProgram(() => ({ left: MAX_SUGGESTIONS }));

function namesInReach(names: Names, use: Name): string[] {
  const own = [...names.bindings.values()].filter(({ owner }) => !owner || isWithin(use, owner));
  return [
    ...own.map(({ name }) => name),
    ...names.types.keys(),
    ...[...names.builtins.keys()].map((name) => name.split(".")[0]),
  ];
}

/** Whether the name should have come from a `use` or `import` that failed, which is reported by itself. */
const isFailedImport = (names: Names, { name, at }: Name) =>
  names
    .fileAt(at.file)
    ?.body.some(
      (use) => use.kind === "use" && (use.taken ? use.taken.some((one) => one.name === name) : !names.fileOf(use)),
    );

/** The words of the statements that have a syntax error. */
const brokenWordsOf = oncePerProgram(({ names }) => {
  const words = new Set<string>();
  for (const file of names.files) {
    walk(file, ({ kind, at }) => {
      if (kind === "invalid") for (const [word] of names.textAt(at).matchAll(/[\p{L}\p{N}_]+/gu)) words.add(word);
    });
  }
  return words;
});

/** Whether the name appears in a statement with a syntax error, which may have declared it. */
const isInBrokenCode = (analysis: ProgramAnalysis, name: string): boolean =>
  analysis.names.loaded.diagnostics.length > 0 && brokenWordsOf(analysis).has(name);
