import { fail } from "../../values/failure.ts";
import { isList, itemsOf } from "../../values/list.ts";
import type { Type } from "../../values/types.ts";
import { Html, type Value, type ValueMap } from "../../values/value.ts";
import { attachmentOf } from "../attachments.ts";
import { type ContentWriter, holdsAttachment } from "../content.ts";
import { echoed, INTERNAL_ERROR, INVALID_PARAMS, RESOURCE_NOT_FOUND, type Result, RpcError } from "../json-rpc.ts";
import { MODERN } from "../revisions.ts";
import { alternatives, resolved } from "../schema.ts";
import { CallError, Primitive, type Target } from "./primitive.ts";
import { matchUri, parseUriTemplate, type UriTemplate, variableNames } from "./uri-template.ts";

const MEDIA_TYPES: Partial<Record<Type["kind"], string>> = {
  str: "text/plain",
  html: "text/html",
  shape: "application/json",
};

/** What every read will be, if the declared type settles that. */
function declaredMediaType(result: Type | null): string | undefined {
  const options = result ? alternatives(result).filter(({ kind }) => kind !== "null" && kind !== "error") : [];
  return options.length === 1 ? MEDIA_TYPES[resolved(options[0]).kind] : undefined;
}

export function resourceNotFound({ revision, uri }: Target, text = noSuchResource(uri)): RpcError {
  return new RpcError(revision === MODERN ? INVALID_PARAMS : RESOURCE_NOT_FOUND, text, { data: { uri } });
}

const noSuchResource = (uri: string | null) => `there is no resource ${echoed(`${uri}`)}`;

function templateOf(uri: string): UriTemplate {
  const template = parseUriTemplate(uri);
  return typeof template === "string" ? fail(`the resource URI "${uri}" is not valid: ${template}`) : template;
}

export class Resource extends Primitive {
  readonly uri = this.endpoint.uri as string;
  private readonly template = templateOf(this.uri);
  readonly isTemplate = variableNames(this.template).length > 0;

  /** The arguments that a URI holds, as text; null if it is not this resource's. */
  match(uri: string): ValueMap | null {
    return matchUri(this.template, uri);
  }

  protected details(): Record<string, Value> {
    const mimeType = declaredMediaType(this.endpoint.result);
    return { [this.isTemplate ? "uriTemplate" : "uri"]: this.uri, ...(mimeType && { mimeType }) };
  }

  result(writer: ContentWriter, value: Value, _notes: readonly string[], { uri }: Target): Result | CallError {
    if (value === null) return new CallError(noSuchResource(uri));
    const parts = isList(value) && holdsAttachment(value) ? itemsOf(value) : [value];
    return { contents: parts.map((part) => contentsOf(writer, part, uri as string)) };
  }

  errorResult({ text, cause }: CallError, target: Target): Result {
    throw cause === "internal" ? new RpcError(INTERNAL_ERROR, text) : resourceNotFound(target, text);
  }
}

function contentsOf(writer: ContentWriter, value: Value, uri: string): object {
  const attachment = attachmentOf(value);
  if (attachment?.kind === "file") return writer.fileContents(attachment, attachment.uri ?? uri);
  if (attachment) return { uri, mimeType: "text/uri-list", text: writer.text(attachment.uri) };
  const mimeType = typeof value === "string" ? "text/plain" : value instanceof Html ? "text/html" : "application/json";
  return { uri, mimeType, text: writer.text(value) };
}
