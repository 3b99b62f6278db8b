import busboy from "busboy";
import type { FormPart } from "../../../web/messages.ts";
import type { Incoming } from "./incoming.ts";
import { Rejected } from "./rejected.ts";

const MAX_PARTS = 1000;

/** Fed in pieces, so that the parser can be stopped. */
const PIECE_BYTES = 64 * 1024;

/** Browsers write these three characters of a name as escapes, and no others. */
const unescaped = (name = "") => name.replace(/%(?:22|0D|0A)/g, decodeURIComponent);

class UploadedFile {
  size = 0;
  readonly chunks: Buffer[] = [];

  constructor(
    readonly name: string,
    readonly filename: string,
    readonly type: string,
  ) {}

  get content(): Buffer {
    return Buffer.concat(this.chunks);
  }
}

/** Fills in the message's parts. */
export function readMultipart(message: Incoming, bytes: Buffer): Promise<Rejected | null> {
  return new Promise<Rejected | null>((resolve, reject) => {
    const parts: FormPart[] = [];
    // busboy's limit fires on reaching the count, hence the + 1. Its default field size would silently truncate a long
    // field.
    const limits = { parts: MAX_PARTS + 1, fieldSize: Number.POSITIVE_INFINITY };
    const parser = busboy({ headers: message.headers, limits, defParamCharset: "utf8", preservePath: true });
    const refuse = (status: number, reason: string) => {
      resolve(new Rejected(status, reason));
      parser.end();
    };

    // The parser replaces invalid bytes with U+FFFD. A field that really has that character appears unchanged in the
    // body.
    let searched = 0;
    const isDamaged = (value: string) => {
      if (!value.includes("\ufffd")) return false;
      searched = bytes.indexOf(value, searched);
      return searched < 0;
    };

    parser.on("field", (name, value: string | undefined) => {
      if (value === undefined) refuse(415, "a part's charset is unknown: send UTF-8");
      else if (isDamaged(value))
        refuse(400, `the field \`${name}\` is not UTF-8 text: send it as UTF-8, or name its charset`);
      else parts.push({ name: unescaped(name), value: value.replace(/^\ufeff/, "") });
    });
    parser.on("file", (name, stream, { filename, mimeType }) => {
      const file = new UploadedFile(unescaped(name), unescaped(filename), mimeType);
      parts.push(file);
      stream.on("error", reject).on("data", (chunk: Buffer) => {
        file.chunks.push(chunk);
        file.size += chunk.length;
      });
    });
    parser.on("partsLimit", () => refuse(413, `the body has over ${MAX_PARTS} parts`));
    parser.on("error", reject);
    parser.on("close", () => {
      message.parts = parts;
      resolve(null);
    });
    for (let at = 0; at < bytes.length && parser.writable; at += PIECE_BYTES)
      parser.write(bytes.subarray(at, at + PIECE_BYTES));
    parser.end();
  }).catch((error: Error) => new Rejected(400, `the multipart body is malformed: ${error.message.toLowerCase()}`));
}
