import type { McpEndpoint } from "../../context/definitions.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { isMap, valuesOf } from "../../values/map.ts";
import type { Type } from "../../values/types.ts";
import type { Eventually, Value, ValueMap } from "../../values/value.ts";
import { type ContentWriter, holdsAttachment, textBlock } from "../content.ts";
import { JsonText, type Result } from "../json-rpc.ts";
import { type Revision, supports } from "../revisions.ts";
import { alternatives, inputSchema, isObjectType, outputSchema, resolved } from "../schema.ts";
import { type CallError, Primitive, type Target } from "./primitive.ts";

/** A result such as `bytes` or `list<bytes>` is sent as files, which a schema cannot describe. */
function mayBeFiles(type: Type): boolean {
  const isBytes = (inner: Type) => alternatives(inner).some(({ kind }) => kind === "bytes");
  const items = alternatives(type)
    .map(resolved)
    .flatMap((option) => (option.kind === "list" && option.item) || []);
  return [type, ...items].some(isBytes);
}

/** The type that a tool's `outputSchema` promises; null if it has none. */
function outputOf({ result, facts }: McpEndpoint): Type | null {
  if (!result) return facts.inferredResult ?? null;
  return mayBeFiles(result) ? null : result;
}

/** JSON writes these as null, which would break the promise of a schema. */
function holdsNonFinite(value: Value): boolean {
  if (typeof value === "number") return !Number.isFinite(value);
  return isList(value) ? itemsOf(value).some(holdsNonFinite) : isMap(value) && valuesOf(value).some(holdsNonFinite);
}

export const toolError = (text: string): Result => ({ content: [textBlock(text)], isError: true });

export const hintsOf = ({ title, facts }: Primitive): ValueMap => ({
  title,
  readOnlyHint: facts.readOnly,
  destructiveHint: facts.destructive,
  idempotentHint: facts.idempotent,
  openWorldHint: facts.openWorld,
});

export class Tool extends Primitive {
  private readonly output = outputOf(this.endpoint);
  /** Whether its typed result is sent as `{ "result": ... }`. */
  readonly wrapsResult = this.output !== null && !isObjectType(this.output);

  protected details(revision: Revision, _showsApps: boolean): Record<string, Value> {
    const { output } = this;
    return {
      inputSchema: inputSchema(this.endpoint.parameters),
      ...(output !== null && supports(revision, "structuredResults") && { outputSchema: outputSchema(output) }),
      ...(supports(revision, "annotations") && { annotations: hintsOf(this) }),
    };
  }

  result(writer: ContentWriter, value: Value, notes: readonly string[], _target: Target): Eventually<Result> {
    const json = this.output && this.typedJson(writer, value);
    // A schema that was inferred adds structured content, and leaves the text as the tool gave it.
    const content =
      json === null || this.endpoint.result === null || holdsAttachment(value)
        ? writer.blocks(value)
        : [textBlock(json)];
    for (const note of notes) content.push(textBlock(note));
    const isStructured = json !== null && supports(writer.revision, "structuredResults");
    return { content, structuredContent: isStructured ? new JsonText(json) : undefined };
  }

  /** A model reads a result and can act on it, which it cannot do with a protocol error. */
  errorResult({ text }: CallError): Result {
    return toolError(text);
  }

  private typedJson(writer: ContentWriter, value: Value): string {
    const json = writer.text(this.wrapsResult ? { result: value } : value);
    if (this.endpoint.result && json.includes("null") && holdsNonFinite(value))
      throw writer.unsendable("JSON has no NaN or infinity");
    return json;
  }
}
