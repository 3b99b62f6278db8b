import { isMcpEndpoint, type McpEndpoint } from "../../context/definitions.ts";
import type { Program } from "../../context/program.ts";
import { serverFnTools } from "../apps/catalog.ts";
import { ComponentTool } from "../apps/component-tool.ts";
import type { ServerFnTool } from "../apps/server-fn-tool.ts";
import { JsonText, jsonOf } from "../json-rpc.ts";
import type { Primitive } from "./primitive.ts";
import { Prompt } from "./prompt.ts";
import { Resource } from "./resource.ts";
import { Tool } from "./tool.ts";

const CLASSES: Record<McpEndpoint["kind"], new (endpoint: McpEndpoint) => Primitive> = {
  tool: Tool,
  resource: Resource,
  prompt: Prompt,
};

export const SERVER_INFO_KEY = "io.modelcontextprotocol/serverInfo";

/** All that a program offers to AI clients, in source order. */
export class Catalog {
  readonly all: readonly Primitive[];
  readonly byName: ReadonlyMap<string, Primitive>;
  readonly tools: readonly Tool[];
  readonly componentTools: readonly ComponentTool[];
  /** What those tools' components call, by the names that a client uses. Only a client that shows them is told of these. */
  readonly serverFns: ReadonlyMap<string, ServerFnTool>;
  /** All that a token may give access to, each name once. */
  readonly grantable: readonly Primitive[];
  readonly prompts: readonly Prompt[];
  /** Those with a fixed URI come first, so that `note://latest` is not taken for `note://{id}`. */
  readonly resources: readonly Resource[];
  readonly serverInfo: { readonly name: string; readonly version: string };
  /** The `_meta` of a modern result that has none of its own. */
  readonly usualMeta: JsonText;

  constructor(program: Program) {
    const { definitions } = program;
    this.all = definitions.endpoints
      .filter(isMcpEndpoint)
      .map((endpoint) =>
        endpoint.parts ? new ComponentTool(endpoint, program) : new CLASSES[endpoint.kind](endpoint),
      );
    this.byName = new Map(this.all.map((primitive) => [primitive.name, primitive]));
    this.tools = this.all.filter((primitive) => primitive instanceof Tool);
    this.prompts = this.all.filter((primitive) => primitive instanceof Prompt);
    this.resources = this.all
      .filter((primitive) => primitive instanceof Resource)
      .sort((a, b) => Number(a.isTemplate) - Number(b.isTemplate));
    this.componentTools = this.all.filter((primitive) => primitive instanceof ComponentTool);
    this.serverFns = new Map(serverFnTools(program, this.componentTools).map((tool) => [tool.toolName, tool]));
    for (const tool of this.componentTools)
      tool.serverFns.push(...[...this.serverFns.values()].filter(({ shownBy }) => shownBy.includes(tool)));
    this.grantable = [...this.all, ...[...this.serverFns.values()].filter(({ isAlsoTool }) => !isAlsoTool)];
    const file = definitions.files[0].replace(/\.qwe$/, "");
    this.serverInfo = { name: file === "main" ? "quillo" : file, version: "1" };
    this.usualMeta = new JsonText(jsonOf({ [SERVER_INFO_KEY]: this.serverInfo }));
  }
}
