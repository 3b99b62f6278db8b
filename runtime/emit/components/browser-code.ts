import {
  browserDeclarations,
  type Constant,
  isConstant,
  type Pages,
  statementsOf,
  type TopLevel,
} from "../../analysis/components/pages.ts";
import { liveCallOf } from "../../analysis/components/special-calls.ts";
import { ProgramAnalysis } from "../../analysis/program/analysis.ts";
import { calleeName } from "../../analysis/program/survey.ts";
import { isIntrinsic } from "../../builtins/intrinsics.ts";
import type { BrowserCode, Unit } from "../../context/browser-code.ts";
import type { Node } from "../../syntax/ast.ts";
import { BROWSER_CALL_DEPTH } from "../../web/components/protocol.ts";
import { emitExpression } from "../expressions.ts";
import { declareFunction, directName } from "../functions.ts";
import { literal } from "../operand.ts";
import { emitPatternOrFail } from "../patterns.ts";
import type { EmitOptions } from "../unit.ts";
import { bindVariable, declarationOf, store, variableName, variablesOf } from "../variables.ts";
import { BrowserUnit } from "./browser-unit.ts";
import { thunk } from "./thunks.ts";

/** A page that uses one of these has work to do before the visitor interacts with it. */
const ACTIVE = ["liveState", "bindMount", "builtin every", "builtin listen", "builtin js", "builtin js_new"];

/** Null for a program with neither components nor styles. */
export function emitBrowserCode(pages: Pages, options: EmitOptions): BrowserCode | null {
  if (pages.parts.size === 0) return null;
  const declarations = browserDeclarations(pages);
  const indexes = new Map(declarations.map((declaration, index) => [declaration, index]));
  const analysis = declarations.length > 0 ? new ProgramAnalysis(pages.analysis.names, "browser") : pages.analysis;
  const units = declarations.map((declaration, index): Unit => {
    const unit = new BrowserUnit(analysis, pages, { ...options, maxCallDepth: BROWSER_CALL_DEPTH }, index);
    const code = declarationCode(unit, declaration);
    const imports = Object.fromEntries([
      ...[...unit.helpers].map((name) => [name, name]),
      ...[...unit.borrowed].map((name) => [`$$${name}`, name]),
      ...[...unit.builtins].map(([{ name }, local]) => [local, `builtin ${name}`]),
    ]);
    const uses = pages.usesOf(declaration).map((used) => indexes.get(used) as number);
    const isActive = Object.values(imports).some((name) => ACTIVE.includes(name as string));
    const readsLocale = [...unit.builtins.keys()].some(({ waits }) => waits === "with-locale");
    return { code, uses, imports, env: [...unit.env], texts: textsOf(pages, declaration), readsLocale, isActive };
  });
  const parts = [...pages.parts].map(([fn, id]) => ({
    id,
    unit: indexes.get(fn) ?? null,
    isComponent: fn.form === "component",
  }));
  return {
    units,
    parts,
    loaders: pages.components
      .flatMap(statementsOf)
      .flatMap((one) => (one.kind === "state" && liveCallOf(analysis, one.value)?.loader?.name) || []),
    usesMarkdown: units.some(({ imports }) => Object.values(imports).includes("builtin markdown")),
  };
}

/** A page is sent only the translations that it may ask for. */
function textsOf(pages: Pages, declaration: TopLevel): Unit["texts"] {
  const texts: Unit["texts"][number][] = [];
  const called = new Set<Node | null>();
  pages.eachSent(declaration, (node) => {
    const call = pages.analysis.asCallOf(node, "t");
    const meaning = node.kind === "name" && !called.has(node) ? pages.analysis.meaningOf(node) : null;
    if (!call && !isIntrinsic(meaning, "t")) return;
    if (call) called.add(calleeName(call.node));
    const key = call?.args[0];
    const written = key?.kind === "string" ? key.value : key?.kind === "template" && !key.tag ? key.texts[0] : "";
    texts.push({ key: written, isPrefix: key?.kind !== "string" });
  });
  return texts;
}

/** Each declaration has a block to itself, for its own sites and constants. */
function declarationCode(unit: BrowserUnit, declaration: TopLevel): string {
  if (declaration.kind === "typedef") return "";
  const block = (code: string) =>
    `{const S=${literal(unit.sites)};${[...unit.constants, ...unit.completions, code].join("\n")}}`;
  if (isConstant(declaration)) {
    return (
      declarationOf(unit, variablesOf(unit, [declaration])) +
      block(`(${constantCode(unit, declaration)})(${unit.library("RENDERING")})`)
    );
  }
  const value = unit.analysis.isValue(declaration) ? [variableName(unit.names.bindingOf(declaration))] : [];
  const names = [directName(unit, declaration), ...value];
  return `let [${names}]=(()=>${block(`${declareFunction(unit, declaration)}\nreturn[${names}]`)})();`;
}

function constantCode(unit: BrowserUnit, constant: Constant): string {
  return thunk(unit, constant, (body) => {
    if (unit.pages.isSentAsValue(constant)) {
      const sent = body.hold(`${unit.library("parseWire")}($page.constants)`).js;
      for (const binding of variablesOf(unit, [constant])) {
        store(body, binding, body.hold(`${body.call("entryOf", sent, literal(variableName(binding)))}??null`));
      }
    } else if (constant.kind === "state") bindVariable(body, constant, emitExpression(body, constant.value));
    else emitPatternOrFail(body, constant.pattern, emitExpression(body, constant.value), "let");
  });
}
