import type { ToolFacts } from "../../context/definitions.ts";
import { siteKey } from "../../context/tool-call.ts";
import type { FunctionNode } from "../../syntax/ast.ts";
import type { ProgramAnalysis } from "../program/analysis.ts";
import { isQuestion } from "./changes.ts";
import { Reach } from "./reach.ts";

/** What the door is told of a tool. Each hint errs on the side of caution. */
export function toolFacts(analysis: ProgramAnalysis, tool: FunctionNode): ToolFacts {
  const reach = new Reach(analysis, tool);
  return {
    readOnly: reach.isKnown && !reach.mayChange,
    openWorld: !reach.isKnown || reach.builtins.some(({ builtin }) => builtin.effects?.includes("http")),
    questions: reach.builtins.flatMap(({ builtin, at, call }) =>
      call && isQuestion(builtin) ? siteKey(at.file, call.offset) : [],
    ),
  };
}
