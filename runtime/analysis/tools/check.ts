import { EFFECTS } from "../../context/context.ts";
import { instructions, MAX_INSTRUCTIONS_LENGTH } from "../../mcp/instructions.ts";
import type { Expr, FunctionNode, Span } from "../../syntax/ast.ts";
import type { Diagnostic } from "../../syntax/diagnostic.ts";
import { walk } from "../../syntax/walk.ts";
import { codePointLength } from "../../values/text.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { type CallShape, isCall } from "../program/calls.ts";
import {
  aboutDefaultUnknown,
  aboutNoChoices,
  askInTool,
  askWithChoices,
  instructionsTooLong,
  questionAfterChange,
  toolEffectsUndeclared,
} from "./catalogue.ts";
import { fixedValue, isQuestion, literalText } from "./changes.ts";
import { checkDescriptions } from "./descriptions.ts";
import { lateQuestions } from "./question-order.ts";
import { Reach } from "./reach.ts";
import { checkSignature } from "./signature.ts";

type Report = (diagnostic: Diagnostic) => void;

/** The checker's pass for tools and their questions. */
export function checkTools(analysis: ProgramAnalysis, report: Report): void {
  const { files } = analysis.names;
  for (const file of files) {
    walk(file, (node, parent) => {
      const isStage = parent?.kind === "pipe" && parent.stage === node;
      if (isCall(node) && !isStage) checkQuestion(analysis, analysis.callOf(node), report);
    });
  }

  const tools = files.flatMap(({ body }) =>
    body.filter((node): node is FunctionNode => node.kind === "function" && node.tool),
  );
  if (tools.length === 0) return;
  const asking: FunctionNode[] = [];
  const reportedAsks = new Set<Span>();
  for (const tool of tools) {
    const reach = new Reach(analysis, tool);
    checkSignature(analysis, tool, report);
    checkEffects(tool, reach, report);
    if (reach.builtins.some(({ builtin }) => isQuestion(builtin))) asking.push(tool);
    for (const { builtin, at, call } of reach.builtins) {
      if (builtin.name !== "ask" || call?.args.length === 3 || reportedAsks.has(at)) continue;
      reportedAsks.add(at);
      report(askInTool(at, `${tool.name}`));
    }
  }
  for (const late of lateQuestions(analysis, asking)) report(questionAfterChange(late.at, late));
  for (const file of files) checkDescriptions(file, report);
  checkInstructions(analysis, asking, report);
}

function checkQuestion(analysis: ProgramAnalysis, { callee, args, at }: CallShape, report: Report): void {
  if (callee.kind !== "builtin" || args.length !== 3) return;
  if (callee.builtin.name === "ask") report(askWithChoices(at));
  const keys = callee.builtin.name === "about" ? literalKeys(analysis, args[1]) : null;
  if (keys === null) return;
  const fallback = literalText(analysis, args[2]);
  if (keys.length === 0) report(aboutNoChoices(args[1].at));
  else if (fallback !== null && !keys.includes(fallback)) report(aboutDefaultUnknown(args[2].at, fallback, keys));
}

function literalKeys(analysis: ProgramAnalysis, node: Expr): string[] | null {
  const map = fixedValue(analysis, node) ?? node;
  if (map.kind !== "map") return null;
  const keys = map.entries.flatMap((entry) => (entry.kind === "entry" ? entry.key : []));
  return keys.length === map.entries.length ? keys : null;
}

function checkEffects(tool: FunctionNode, reach: Reach, report: Report): void {
  if (tool.effects !== null) return;
  const used = new Set<string>([
    ...reach.builtins.flatMap(({ builtin }) => builtin.effects ?? []),
    ...[...reach.functions].flatMap(({ effects }) => effects?.map(({ name }) => name) ?? []),
  ]);
  const effects = EFFECTS.filter((effect) => used.has(effect));
  if (effects.length > 0) report(toolEffectsUndeclared(tool.nameAt, `${tool.name}`, effects));
}

function checkInstructions(analysis: ProgramAnalysis, asking: readonly FunctionNode[], report: Report): void {
  const { main } = analysis.names.loaded;
  if (!main?.doc) return;
  const length = codePointLength(
    instructions(
      main.doc,
      asking.map(({ name }) => `${name}`),
      true,
    ),
  );
  if (length > MAX_INSTRUCTIONS_LENGTH)
    report(instructionsTooLong({ file: main.path, start: 0, end: 3, line: 1 }, length));
}
