import { parseUriTemplate, variableNames } from "../../mcp/primitives/uri-template.ts";
import type { FunctionNode, Span } from "../../syntax/ast.ts";
import type { Report } from "../../syntax/diagnostic.ts";
import { printType } from "../../syntax/print-type.ts";
import { isOptional } from "../../values/types.ts";
import { builtinOf, type Edge, nameCalled, runs } from "../graph/graph.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import {
  resourceAsks,
  resourceChanges,
  resourceParameterUnfilled,
  resourceUriInvalid,
  resourceUriTwice,
  resourceVariableUnknown,
} from "./catalogue.ts";
import { changeBy } from "./changes.ts";
import { TypeReader } from "./type-reader.ts";

export function checkResources(analysis: ProgramAnalysis, functions: readonly FunctionNode[], report: Report): void {
  const resources = functions.filter(({ mcp }) => mcp?.kind === "resource");
  if (resources.length === 0) return;
  const byShape = new Map<string, FunctionNode>();
  for (const resource of resources) {
    if (resource.mcp?.kind !== "resource") continue;
    const { uri, uriAt } = resource.mcp;
    checkUri(new TypeReader(analysis), resource, uri, uriAt, report);
    const shape = shapeOf(resource, uri);
    const earlier = byShape.get(shape);
    if (earlier) report(resourceUriTwice(uriAt, `${earlier.name}`, earlier.nameAt));
    else byShape.set(shape, resource);
  }
  checkOnlyRead(analysis, resources, report);
}

/** `user://{id}` with an int and `user://{name}` with a str can stand side by side, so a variable counts by its type. */
function shapeOf({ params }: FunctionNode, uri: string): string {
  return uri.replace(/(?<=\{\+?)\w+(?=\})/g, (variable) => {
    const type = params.find(({ name }) => name === variable)?.type;
    return type ? printType(type) : "str";
  });
}

function checkUri(types: TypeReader, { name, params }: FunctionNode, uri: string, at: Span, report: Report): void {
  const template = parseUriTemplate(uri);
  if (typeof template === "string") {
    report(resourceUriInvalid(at, template));
    return;
  }
  for (const variable of variableNames(template)) {
    if (!params.some((param) => param.name === variable)) report(resourceVariableUnknown(at, `${name}`, variable));
  }
  for (const param of params) {
    const isInPath = template.variables.some((variable) => variable.name === param.name);
    const mayBeLeftOut = param.fallback !== null || (param.type !== null && isOptional(types.read(param.type)));
    if (!isInPath && !mayBeLeftOut) report(resourceParameterUnfilled(param.nameAt, param.name));
  }
}

/** Reports only what is sure to be a change. Anything else is stopped at run time. */
function checkOnlyRead(analysis: ProgramAnalysis, resources: readonly FunctionNode[], report: Report): void {
  const isChange = (edge: Edge) => {
    const builtin = runs(edge) ? builtinOf(edge) : null;
    if (builtin === null) return edge.label === "assign";
    return (
      !builtin.onlyFetches && changeBy(analysis, builtin, (edge.label === "call" && edge.call?.args) || null) === "yes"
    );
  };
  const changes = analysis.graph.reach(isChange, runs).goals;
  const questions = analysis.graph.reach((edge) => runs(edge) && builtinOf(edge)?.asks, runs).goals;
  for (const resource of resources) {
    const [change, question] = [changes.get(resource), questions.get(resource)];
    const what = change && `${change.label === "assign" ? "assigning " : ""}\`${nameCalled(change)}\``;
    if (what) report(resourceChanges(change.at, `${resource.name}`, what));
    if (question) report(resourceAsks(question.at, `${resource.name}`, nameCalled(question)));
  }
}
