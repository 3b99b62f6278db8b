import { isIntrinsic } from "../../builtins/intrinsics.ts";
import { EFFECTS } from "../../context/context.ts";
import { instructions, MAX_INSTRUCTIONS_LENGTH } from "../../mcp/instructions.ts";
import type { Expr, FunctionNode } from "../../syntax/ast.ts";
import type { Report } from "../../syntax/diagnostic.ts";
import { walk } from "../../syntax/walk.ts";
import { codePointLength } from "../../values/text.ts";
import type { Checker } from "../check/checker.ts";
import { builtinOf, type Edge, isFunction, leadsToIntrinsic } from "../graph/graph.ts";
import { literalText } from "../graph/literal-text.ts";
import { fixedValue } from "../graph/targets.ts";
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
import { mentionsOnServer } from "./components.ts";
import { checkDescriptions } from "./descriptions.ts";
import { questionsOf } from "./facts.ts";
import { checkForm } from "./forms.ts";
import { lateQuestions } from "./question-order.ts";
import { checkResources } from "./resources.ts";
import { checkSignature, kindOf } from "./signature.ts";

/** The checker's pass for tools, resources, prompts and their questions. */
export function checkTools({ analysis, report }: Checker): void {
  const { files, statements } = analysis.names;
  for (const file of files) {
    walk(file, (node, parent) => {
      const isStage = parent?.kind === "pipe" && parent.stage === node;
      if (isCall(node) && !isStage) checkQuestion(analysis, analysis.callOf(node), report);
    });
  }

  const tools = statements.filter((node) => node.kind === "function").filter(({ mcp }) => mcp);
  if (tools.length === 0) return;
  for (const tool of tools) checkSignature(analysis, tool, report);
  checkEffects(analysis, tools, report);
  checkDialogs(analysis, tools, report);
  checkResources(analysis, tools, report);
  const asking = tools.filter((tool) => questionsOf(analysis).has(tool));
  for (const late of lateQuestions(analysis, asking)) report(questionAfterChange(late.at, late));
  for (const file of files) checkDescriptions(file, report);
  checkInstructions(analysis, asking, report);
}

function checkQuestion(analysis: ProgramAnalysis, { callee, args, at }: CallShape, report: Report): void {
  if (callee.kind === "builtin" && callee.builtin.asks) for (const arg of args) checkForm(analysis, arg, report);
  if (callee.kind !== "builtin" || args.length !== 3) return;
  if (isIntrinsic(callee, "ask")) report(askWithChoices(at));
  const keys = isIntrinsic(callee, "about") ? literalKeys(analysis, args[1]) : null;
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

function checkEffects(analysis: ProgramAnalysis, tools: readonly FunctionNode[], report: Report): void {
  const { graph } = analysis;
  const mentions = mentionsOnServer(analysis);
  const effectsOf = (edge: Edge): readonly string[] =>
    (isFunction(edge.to) ? edge.to.effects?.map(({ name }) => name) : builtinOf(edge)?.effects) ?? [];
  const users = EFFECTS.map((effect) =>
    graph.reach((edge) => mentions(edge) && effectsOf(edge).includes(effect), mentions),
  );
  for (const tool of tools) {
    const effects = EFFECTS.filter((_, index) => users[index].goals.has(tool));
    if (tool.effects === null && effects.length > 0)
      report(toolEffectsUndeclared(tool.nameAt, `${tool.name}`, effects, kindOf(tool)));
  }
}

function checkDialogs(analysis: ProgramAnalysis, tools: readonly FunctionNode[], report: Report): void {
  const { graph } = analysis;
  const mentions = mentionsOnServer(analysis);
  // With three arguments, `checkQuestion` has a better message.
  const isDialog = (edge: Edge) => mentions(edge) && leadsToIntrinsic(edge, "ask") && edge.call?.args.length !== 3;
  const { goals } = graph.reach(isDialog, mentions);
  const dialogs = new Map(tools.toReversed().map((tool) => [goals.get(tool), tool]));
  for (const [dialog, tool] of dialogs) if (dialog) report(askInTool(dialog.at, `${tool.name}`));
}

function checkInstructions(analysis: ProgramAnalysis, asking: readonly FunctionNode[], report: Report): void {
  const { main } = analysis.names.loaded;
  if (!main.doc) return;
  const askingNames = asking.map(({ name }) => `${name}`);
  const length = codePointLength(instructions(main.doc, askingNames, true));
  if (length > MAX_INSTRUCTIONS_LENGTH)
    report(instructionsTooLong({ file: main.path, start: 0, end: 3, line: 1 }, length));
}
