import type { McpEndpoint, ToolFacts } from "../../context/definitions.ts";
import type { Program } from "../../context/program.ts";
import { markdownCallable } from "../../web/components/calls.ts";
import type { ComponentTool } from "./component-tool.ts";
import { MARKDOWN_TOOL, serverFnTool } from "./protocol.ts";
import { ServerFnTool } from "./server-fn-tool.ts";

const PURE: ToolFacts = { readOnly: true, destructive: false, idempotent: true, openWorld: false, questions: [] };

/** As in a page, a result is cut to its declared type by the function itself, and is not built again. */
const AS_TOOL = { kind: "tool", uri: null, result: null } as const;

/** All that the components of these tools may call on the server. */
export function serverFnTools({ definitions }: Program, tools: readonly ComponentTool[]): ServerFnTool[] {
  const { endpoints, pages } = definitions;
  const offered = endpoints.flatMap((endpoint) => {
    if (endpoint.kind !== "serverFn" || !endpoint.inTools) return [];
    const { name, inTools } = endpoint;
    const shownBy = tools.filter((tool) => inTools.names.includes(tool.name));
    const isAlsoTool = endpoints.some((other) => other.name === name && other !== endpoint);
    const asTool: McpEndpoint = { ...endpoint, ...AS_TOOL, facts: inTools.facts };
    return new ServerFnTool(asTool, serverFnTool(name), shownBy, isAlsoTool);
  });
  if (!pages?.markdown || tools.length === 0) return offered;
  const about = { description: "Renders Markdown.", place: tools[0].endpoint.place, facts: PURE };
  const markdown: McpEndpoint = { ...markdownCallable(pages.markdown), ...AS_TOOL, ...about };
  return [...offered, new ServerFnTool(markdown, MARKDOWN_TOOL, tools)];
}
