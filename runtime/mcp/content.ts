// A function's value as MCP content: text, images, audio, embedded files and links.

import { filetypemime } from "magic-bytes.js";
import type { Context } from "../context/context.ts";
import { BINARY, toBase64 } from "../values/bytes.ts";
import { Failure } from "../values/failure.ts";
import { writeJson } from "../values/json-write.ts";
import { isList, itemsOf } from "../values/list.ts";
import { utf8Length } from "../values/text.ts";
import { Html, type Value } from "../values/value.ts";
import { withoutPlumbing } from "../web/components/markers.ts";
import { type AttachedFile, type AttachedLink, attachmentOf } from "./attachments.ts";
import { Ended } from "./questions/halts.ts";
import { type Revision, supports } from "./revisions.ts";

const MAX_RESULT_BYTES = 10 * 1024 * 1024;
const MAX_RESULT_LEVELS = 128;

const TOO_DEEP = `the result is nested more than ${MAX_RESULT_LEVELS} levels deep, so none of it is sent`;
const TOO_LARGE = "the result is over 10 MiB, so none of it is sent: ask for less at a time";

export interface Block {
  readonly type: "text" | "image" | "audio" | "resource" | "resource_link";
  readonly [field: string]: unknown;
}

export const textBlock = (text: string): Block => ({ type: "text", text });

export const holdsAttachment = (value: Value): boolean =>
  isList(value) ? itemsOf(value).some((item) => attachmentOf(item) !== null) : attachmentOf(value) !== null;

function mediaTypeOf({ type, content }: AttachedFile): string {
  return type ?? (typeof content === "string" ? "text/plain" : (filetypemime(content)[0] ?? BINARY));
}

/** Writes the parts of one result, which share its size limit. It throws `Ended` past a limit. */
export class ContentWriter {
  private readonly written: string[] = [];
  /** No UTF-16 unit takes more than three bytes, so most results need no exact count. */
  private mostBytes = 0;
  private countedBytes = 0;
  private fileCount = 0;

  constructor(
    readonly ctx: Context,
    /** Of the function whose result this is. */
    private readonly name: string,
    readonly revision: Revision,
  ) {}

  /** A str as it is, html as its author wrote it, and anything else as JSON. */
  text(value: Value): string {
    if (typeof value === "string") return this.counted(value);
    if (value instanceof Html) return this.counted(withoutPlumbing(value.markup));
    const json = writeJson(value, {
      mask: this.ctx.mask,
      isAnswer: true,
      maxDepth: MAX_RESULT_LEVELS,
      maxBytes: MAX_RESULT_BYTES,
    });
    if (typeof json === "string") return this.counted(json);
    throw json.reason === "kind"
      ? this.unsendable(json.message)
      : new Ended(json.reason === "size" ? TOO_LARGE : TOO_DEEP);
  }

  /** One block for the value, or one for each item of a list that holds a file or a link. */
  blocks(value: Value): Block[] {
    return isList(value) && holdsAttachment(value)
      ? itemsOf(value).map((item) => this.block(item))
      : [this.block(value)];
  }

  block(value: Value): Block {
    const attachment = attachmentOf(value);
    if (attachment === null) return textBlock(this.text(value));
    return attachment.kind === "file" ? this.fileBlock(attachment) : this.linkBlock(attachment);
  }

  /** A file as `resources/read` gives it. */
  fileContents(file: AttachedFile, uri: string): object {
    const { content } = file;
    const body = typeof content === "string" ? { text: this.counted(content) } : { blob: this.base64(content) };
    return { uri, mimeType: mediaTypeOf(file), ...body };
  }

  unsendable(why: string): Failure {
    return new Failure(`the result of \`${this.name}\` cannot be sent: ${why}`);
  }

  private fileBlock(file: AttachedFile): Block {
    const mimeType = mediaTypeOf(file);
    const [family] = mimeType.split("/");
    const isPlayable = family === "image" || (family === "audio" && supports(this.revision, "audio"));
    if (isPlayable && typeof file.content !== "string")
      return { type: family, data: this.base64(file.content), mimeType };
    const name = file.name ?? `${this.name}-${++this.fileCount}`;
    return {
      type: "resource",
      resource: this.fileContents(file, file.uri ?? `attachment:///${encodeURIComponent(name)}`),
    };
  }

  private linkBlock({ uri, name, description, type }: AttachedLink): Block {
    const text = this.counted([name === uri ? null : name, uri, description].filter(Boolean).join("\n"));
    if (!supports(this.revision, "resourceLinks")) return textBlock(text);
    return { type: "resource_link", uri, name, description: description ?? undefined, mimeType: type ?? undefined };
  }

  private base64(bytes: Uint8Array): string {
    if (bytes.length > MAX_RESULT_BYTES) throw new Ended(TOO_LARGE);
    return this.counted(toBase64(bytes));
  }

  private counted(text: string): string {
    this.written.push(text);
    this.mostBytes += 3 * text.length;
    if (this.mostBytes <= MAX_RESULT_BYTES) return text;
    for (const uncounted of this.written.splice(0)) this.countedBytes += utf8Length(uncounted);
    if (this.countedBytes > MAX_RESULT_BYTES) throw new Ended(TOO_LARGE);
    return text;
  }
}
