import { isMcpEndpoint, type McpEndpoint, type ToolFacts } from "../context/definitions.ts";
import type { Program } from "../context/program.ts";
import type { ValueMap } from "../values/value.ts";
import type { Scope } from "./caller.ts";
import { OLDEST, type Revision } from "./client.ts";
import { jsonOf } from "./json-rpc.ts";
import { inputSchema, isObjectType, outputSchema } from "./schema.ts";

/** A `fn mcp`, with all that can be worked out before it is called. */
export class Tool {
  readonly name: string;
  readonly questionSites: ReadonlySet<string>;
  readonly wrapsResult: boolean;
  private readonly listings = new Map<Revision, string>();

  constructor(
    readonly endpoint: McpEndpoint,
    readonly facts: ToolFacts,
  ) {
    this.name = endpoint.name;
    this.questionSites = new Set(facts.questions);
    this.wrapsResult = endpoint.result !== null && !isObjectType(endpoint.result);
  }

  get mayAsk(): boolean {
    return this.questionSites.size > 0;
  }

  isWithin({ readOnly, tools }: Scope): boolean {
    return (!readOnly || this.facts.readOnly) && (tools === null || tools.includes(this.name));
  }

  /** Its entry in `tools/list`. */
  describe(revision: Revision): ValueMap {
    const { name, description, parameters, result } = this.endpoint;
    return {
      name,
      ...(description !== null && { description }),
      inputSchema: inputSchema(parameters),
      ...(result !== null && revision !== OLDEST && { outputSchema: outputSchema(result) }),
      annotations: { readOnlyHint: this.facts.readOnly, openWorldHint: this.facts.openWorld },
    };
  }

  listing(revision: Revision): string {
    let json = this.listings.get(revision);
    if (json === undefined) {
      json = jsonOf(this.describe(revision));
      this.listings.set(revision, json);
    }
    return json;
  }
}

/** A program's tools, in source order. */
export class Tools {
  readonly all: readonly Tool[];
  readonly byName: ReadonlyMap<string, Tool>;
  /** The JSON of `{ name, version }`. */
  readonly serverInfo: string;

  constructor({ definitions }: Program) {
    this.all = definitions.endpoints.flatMap((endpoint) =>
      isMcpEndpoint(endpoint) ? [new Tool(endpoint, endpoint.facts)] : [],
    );
    this.byName = new Map(this.all.map((tool) => [tool.name, tool]));
    const file = definitions.files[0].replace(/\.qwe$/, "");
    this.serverInfo = JSON.stringify({ name: file === "main" ? "quillo" : file, version: "1" });
  }
}
