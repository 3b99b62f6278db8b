import type { Context } from "../../context/context.ts";
import type { McpEndpoint } from "../../context/definitions.ts";
import type { Steps } from "../../context/waiting.ts";
import { parseJson } from "../../values/json-parse.ts";
import { mapFrom, valuesOf } from "../../values/map.ts";
import { type ErrorValue, Response, type Value, type ValueMap } from "../../values/value.ts";
import { locationOf, readArguments, writeOutcome } from "../../web/components/calls.ts";
import type { Arguments } from "../arguments.ts";
import type { Scope } from "../caller.ts";
import { type ContentWriter, textBlock } from "../content.ts";
import { INVALID_PARAMS, type Result, RpcError, textMember } from "../json-rpc.ts";
import { CallError, Primitive } from "../primitives/primitive.ts";
import { hintsOf, toolError } from "../primitives/tool.ts";

const INPUT_SCHEMA = { type: "object", properties: { arguments: { type: "string" } }, required: ["arguments"] };

/** The function's own error value, already written for the component. */
class ErrorOutcome extends CallError {}

/** A server fn as a tool that only a component may call. Guards, tokens and the audit trail know it by its own name. */
export class ServerFnTool extends Primitive {
  constructor(
    endpoint: McpEndpoint,
    readonly toolName: string,
    override readonly shownBy: readonly Primitive[],
    /** It is a `server fn mcp`, and so also a tool that the model sees. */
    readonly isAlsoTool = false,
  ) {
    super(endpoint);
  }

  /** A token that is narrowed to a tool may read what its component reads. To change anything, it must name the function. */
  override isWithin(scope: Scope): boolean {
    return super.isWithin(scope) || (this.facts.readOnly && !this.isAlsoTool);
  }

  protected details(): Record<string, Value> {
    return {
      name: this.toolName,
      inputSchema: INPUT_SCHEMA,
      annotations: hintsOf(this),
      _meta: { ui: { visibility: ["app"] } },
    };
  }

  override namedArguments(given: ValueMap): ValueMap {
    const { parameters } = this.endpoint;
    const list = parseJson(textMember(given, "arguments") ?? "");
    if (!Array.isArray(list) || list.length > parameters.length) {
      throw new RpcError(INVALID_PARAMS, `\`arguments\` must be the JSON of a list of at most ${parameters.length}`);
    }
    return mapFrom(list.map((value, index) => [parameters[index].name, value]));
  }

  override readArguments(ctx: Context, named: ValueMap): Steps<Arguments | string> {
    return readArguments(ctx, this.endpoint, valuesOf(named));
  }

  result(writer: ContentWriter, value: Value): Result | CallError {
    if (!(value instanceof Response)) return { content: [textBlock(this.outcome(writer, value))] };
    const redirect = locationOf(value);
    return redirect === undefined
      ? new CallError(`the server answered ${value.status}`)
      : { content: [textBlock(writer.text({ redirect }))] };
  }

  override errorOf(writer: ContentWriter, error: ErrorValue): CallError {
    return new ErrorOutcome(this.outcome(writer, error));
  }

  errorResult(error: CallError): Result {
    const field = error.cause === "internal" ? "failed" : "refused";
    return toolError(error instanceof ErrorOutcome ? error.text : JSON.stringify({ [field]: error.text }));
  }

  private outcome(writer: ContentWriter, value: Value): string {
    return writer.text(`{${writeOutcome(writer.ctx, this.name, value)}}`);
  }
}
