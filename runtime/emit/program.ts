import { Pages } from "../analysis/components/pages.ts";
import { callersOf } from "../analysis/guards/server-fns.ts";
import type { ProgramAnalysis } from "../analysis/program/analysis.ts";
import type { Binding, Names } from "../analysis/resolve/names.ts";
import { routesOf } from "../analysis/resolve/routes.ts";
import { componentTools } from "../analysis/tools/components.ts";
import { toolFacts } from "../analysis/tools/facts.ts";
import type { Builtin } from "../builtins/declare.ts";
import type { BrowserCode } from "../context/browser-code.ts";
import type { McpEndpoint } from "../context/definitions.ts";
import { isLocalModule } from "../context/host-modules.ts";
import type { Site } from "../context/running.ts";
import type { FunctionNode, SourceFile, Span } from "../syntax/ast.ts";
import { isNamedFunction } from "../syntax/nodes.ts";
import { Body } from "./body.ts";
import { classNames } from "./class-names.ts";
import { emitBrowserCode } from "./components/browser-code.ts";
import { pagesData } from "./components/server.ts";
import { emitReturn } from "./control.ts";
import { declareFunction, entryFor, lambdaValue, writeFrame } from "./functions.ts";
import { literal } from "./operand.ts";
import { routeData } from "./routes.ts";
import { emitStatements, emitUnused } from "./statements.ts";
import { fieldData, typeData } from "./type-data.ts";
import { type EmitOptions, Unit } from "./unit.ts";
import { declarationOf, declareVariables, variableName, variablesOf } from "./variables.ts";

/** A program as JavaScript: the body of a function that takes `EMITTED_PARAMETERS`. */
export interface Emitted {
  readonly script: string;
  readonly sites: readonly Site[];
  /** The script takes their code in this order. */
  readonly builtins: readonly Builtin[];
  /** Null without components and styles. */
  readonly browser: BrowserCode | null;
  /** Whether the program has `live`, `publish` or resources, so that its writes must be announced. */
  readonly announces: boolean;
}

export const EMITTED_PARAMETERS = ["helpers", "builtins", "S", "cells"];

/** The paths that decide what `import js` loads. They count as the program's own files, which it may not overwrite. */
function moduleFiles({ imported }: Names): string[] {
  if (imported.size === 0) return [];
  const specifiers = [...imported.values()].map((builtin) => builtin.imported?.specifier ?? "");
  return [...specifiers.filter(isLocalModule), "node_modules", "package.json"];
}

const placeData = ({ file, line }: Span) => literal({ file, line });

/** A variable that only its file's top level uses is a local of that code, where V8 can keep it in a register. */
function emitFile(unit: Unit, file: SourceFile): string {
  const { analysis } = unit;
  const { interactive, extra } = unit.names.loaded;
  const variables = variablesOf(unit, file.body);
  const isShared = (binding: Binding) => analysis.facts.shared.has(binding);
  const locals = variables.filter((binding) => !isShared(binding));
  const body = new Body(unit, analysis.waits(file), true);
  const started = `${unit.fileFunction(file)}$started`;
  body.line(`if(${started})return null;${started}=true;`);
  writeFrame(body, file.at, null, () => {
    declareVariables(body, locals);
    emitStatements(body, file.body, (last) => (interactive && file === extra ? emitReturn : emitUnused)(body, last));
  });
  return [
    declarationOf(unit, variables.filter(isShared)),
    ...file.body.filter(isNamedFunction).map((fn) => declareFunction(unit, fn)),
    `let ${started}=false;`,
    `function ${unit.fileFunction(file)}(c){${entryFor(body, [])}}`,
  ].join("\n");
}

function partsShownBy({ analysis, pages }: Unit, tool: FunctionNode): Pick<McpEndpoint, "parts"> {
  const shown = componentTools(analysis).get(tool);
  if (!shown) return {};
  return {
    parts: Object.fromEntries([...pages.parts].flatMap(([fn, id]) => (shown.has(fn) ? [[id, `${fn.name}`]] : []))),
  };
}

/** The `Endpoint`s that a function is: none, one, or two for a `server fn mcp`. */
function endpointsOf(unit: Unit, fn: FunctionNode): string[] {
  const { mcp } = fn;
  const kinds: object[] = fn.server ? [{ kind: "serverFn", ...callersOf(unit.analysis, fn) }] : [];
  if (mcp) {
    const uri = "uri" in mcp ? mcp.uri : null;
    kinds.push({ kind: mcp.kind, uri, facts: toolFacts(unit.analysis, fn), ...partsShownBy(unit, fn) });
  }
  return kinds.map((kind) => {
    const parts = {
      name: literal(fn.name),
      description: literal(fn.doc),
      place: placeData(fn.nameAt),
      parameters: `[${fn.params.map((param) => fieldData(unit, param))}]`,
      result: fn.result ? typeData(unit, fn.result) : "null",
      call: variableName(unit.names.bindingOf(fn)),
    };
    return `{...${literal(kind)},${Object.entries(parts).map(([key, js]) => `${key}:${js}`)}}`;
  });
}

function namedFunctionData(unit: Unit, fn: FunctionNode): string {
  const arity = [fn.params.filter((param) => param.fallback === null).length, fn.params.length];
  const call = variableName(unit.names.bindingOf(fn));
  return `{...${literal({ name: fn.name, file: fn.nameAt.file, arity })},call:${call}}`;
}

export function emitProgram(analysis: ProgramAnalysis, options: EmitOptions): Emitted {
  const unit = new Unit(analysis, new Pages(analysis), options);
  const browser = emitBrowserCode(unit.pages, options);
  const { files, prelude, main, extra } = unit.names.loaded;
  const topLevels = Object.entries({ prelude, main, extra }).map(
    ([role, file]) => `${role}:${file && unit.fileFunction(file)}`,
  );
  const code = files.map((file) => emitFile(unit, file));
  const { statements } = unit.names;
  const functions = statements.filter(isNamedFunction);
  const tests = statements.filter((statement) => statement.kind === "test");
  const definitions = [
    `files:${literal([...[...new Set([main, ...files])].map(({ path }) => path), ...moduleFiles(unit.names)])}`,
    `description:${literal(main.doc)}`,
    `routes:[${routesOf(unit.names).map((route) => routeData(unit, route))}]`,
    `endpoints:[${functions.flatMap((fn) => endpointsOf(unit, fn))}]`,
    `tests:[${tests.map(({ name, at, handler }) => `{name:${literal(name)},place:${placeData(at)},run:${lambdaValue(unit, handler)}}`)}]`,
    `pages:${pagesData(unit, browser)}`,
    `classes:${literal(analysis.facts.intrinsics.has("classes") ? classNames(files) : [])}`,
  ];
  // Only now, with the routes and tests emitted, are all the builtins known.
  const findsByName = [...unit.builtins.keys()].some(({ savesCallback }) => savesCallback);
  // Only a function that is used as a value can be found by name. Any other is compiled for the argument kinds of its
  // direct calls.
  const findable = findsByName ? functions.filter((fn) => analysis.facts.isValue(fn)) : [];
  definitions.push(`functions:[${findable.map((fn) => namedFunctionData(unit, fn))}]`);
  const script = [
    '"use strict";',
    `const {${[...unit.helpers]}}=helpers,[${[...unit.builtins.values()]}]=builtins;`,
    ...unit.constants,
    ...unit.completions,
    ...code,
    `return {definitions:{${definitions.join(",\n")}},${topLevels}};`,
  ].join("\n");
  const announces =
    analysis.facts.hasResources || (["live", "publish"] as const).some((name) => analysis.facts.intrinsics.has(name));
  return { script, sites: unit.sites, builtins: [...unit.builtins.keys()], browser, announces };
}
