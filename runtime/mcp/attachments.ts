// What `mcp_file` and `mcp_link` give. To the program each is an ordinary map. It is recognised by its identity, never by
// its keys, so that a row or a visitor's JSON cannot pass for one.

import type { Bytes } from "../values/bytes.ts";
import type { Value, ValueMap } from "../values/value.ts";

export interface AttachedFile {
  readonly kind: "file";
  readonly content: Bytes | string;
  /** Null to have it told from the content. */
  readonly type: string | null;
  readonly uri: string | null;
  readonly name: string | null;
}

export interface AttachedLink {
  readonly kind: "link";
  readonly uri: string;
  readonly name: string;
  readonly description: string | null;
  readonly type: string | null;
}

export type Attachment = AttachedFile | AttachedLink;

const attachments = new WeakMap<object, Attachment>();

export function attachmentValue(attachment: Attachment): ValueMap {
  const { kind: _, ...value } = attachment;
  attachments.set(value, attachment);
  return value;
}

/** Bytes on their own are a file too. */
export function attachmentOf(value: Value): Attachment | null {
  if (typeof value !== "object" || value === null) return null;
  if (value instanceof Uint8Array) return { kind: "file", content: value, type: null, uri: null, name: null };
  return attachments.get(value) ?? null;
}
