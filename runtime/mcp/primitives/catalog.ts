import { isMcpEndpoint, type McpEndpoint } from "../../context/definitions.ts";
import type { Program } from "../../context/program.ts";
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
  readonly prompts: readonly Prompt[];
  /** Those with a fixed URI come first, so that `note://latest` is not taken for `note://{id}`. */
  readonly resources: readonly Resource[];
  readonly serverInfo: { readonly name: string; readonly version: string };
  /** The `_meta` of a modern result that has none of its own. */
  readonly usualMeta: JsonText;

  constructor({ definitions }: Program) {
    this.all = definitions.endpoints.filter(isMcpEndpoint).map((endpoint) => new CLASSES[endpoint.kind](endpoint));
    this.byName = new Map(this.all.map((primitive) => [primitive.name, primitive]));
    this.tools = this.all.filter((primitive) => primitive instanceof Tool);
    this.prompts = this.all.filter((primitive) => primitive instanceof Prompt);
    this.resources = this.all
      .filter((primitive) => primitive instanceof Resource)
      .sort((a, b) => Number(a.isTemplate) - Number(b.isTemplate));
    const file = definitions.files[0].replace(/\.qwe$/, "");
    this.serverInfo = { name: file === "main" ? "quillo" : file, version: "1" };
    this.usualMeta = new JsonText(jsonOf({ [SERVER_INFO_KEY]: this.serverInfo }));
  }
}
