import type { Context } from "../../context/context.ts";
import type { McpEndpoint, ToolFacts } from "../../context/definitions.ts";
import { getOrAdd } from "../../context/maps.ts";
import type { Steps } from "../../context/waiting.ts";
import type { ErrorValue, Eventually, Value, ValueMap } from "../../values/value.ts";
import { type Arguments, readArguments } from "../arguments.ts";
import type { Scope } from "../caller.ts";
import type { ContentWriter } from "../content.ts";
import { jsonOf, type Result } from "../json-rpc.ts";
import { type Revision, supports } from "../revisions.ts";

/** Why a call gave no value. The text is for the client. */
export class CallError {
  constructor(
    readonly text: string,
    /** With "internal" the cause is in the log alone. */
    readonly cause: "explained" | "internal" = "explained",
  ) {}
}

/** What a primitive needs to know of a call, to write its outcome. */
export interface Target {
  readonly revision: Revision;
  readonly showsApps?: boolean;
  /** The URI that was asked for; null unless a resource is being read. */
  readonly uri: string | null;
}

const HEADING = /^# +(\S.*)\n*/;

/** A `fn mcp` as clients see it. MCP calls tools, resources and prompts its primitives. */
export abstract class Primitive {
  readonly name: string;
  readonly kind: McpEndpoint["kind"];
  readonly facts: ToolFacts;
  /** For people: the `/// # Heading` that opens its comment, or else its name in words. */
  readonly title: string;
  readonly description: string | null;
  /** For a component's server fn, the tools that give that component. A caller must be allowed one of them too. */
  readonly shownBy: readonly Primitive[] | null = null;
  private readonly listings = new Map<string, string>();

  constructor(readonly endpoint: McpEndpoint) {
    const { name, kind, facts, description } = endpoint;
    this.name = name;
    this.kind = kind;
    this.facts = facts;
    const heading = HEADING.exec(description ?? "");
    this.title = heading?.[1].trim() ?? inWords(name);
    this.description = heading ? description?.slice(heading[0].length) || this.title : description;
  }

  get mayAsk(): boolean {
    return this.facts.questions.length > 0;
  }

  isWithin({ readOnly, tools }: Scope): boolean {
    return (!readOnly || this.facts.readOnly) && (tools === null || tools.includes(this.name));
  }

  /** Its entry in the list of its kind. */
  describe(revision: Revision, showsApps = false): ValueMap {
    const { name, title, description } = this;
    return {
      name,
      ...(supports(revision, "titles") && { title }),
      ...(description !== null && { description }),
      ...this.details(revision, showsApps),
    };
  }

  /** The JSON of `describe`, written once for each kind of client. */
  listing(revision: Revision, showsApps = false): string {
    const key = showsApps ? `${revision} apps` : revision;
    return getOrAdd(this.listings, key, () => jsonOf(this.describe(revision, showsApps)));
  }

  protected abstract details(revision: Revision, showsApps: boolean): Record<string, Value>;

  /** A request's `arguments` by the names of the function's parameters, as the audit trail shows them. */
  namedArguments(given: ValueMap): ValueMap {
    return given;
  }

  readArguments(ctx: Context, named: ValueMap): Steps<Arguments | string> {
    return readArguments(ctx, this.endpoint, named);
  }

  /** Only for a primitive whose caller wants the function's error value itself, and not a text about it. */
  errorOf?(writer: ContentWriter, error: ErrorValue): CallError;

  /** The result for the function's value, which has been built as its declared type. `notes` are lines for the model. */
  abstract result(
    writer: ContentWriter,
    value: Value,
    notes: readonly string[],
    target: Target,
  ): Eventually<Result | CallError>;

  /** Gives the result that reports the error, or throws the `RpcError` that does. */
  abstract errorResult(error: CallError, target: Target): Result;
}

/** `cancel_order` and `cancelOrder` are "Cancel order". */
export function inWords(name: string): string {
  const words = name
    .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/_+/g, " ")
    .trim();
  return words === "" ? name : words[0].toUpperCase() + words.slice(1);
}
