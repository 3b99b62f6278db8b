import type { IncomingMessage } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { charsetOf } from "../../../context/decode.ts";
import { andThen } from "../../../context/waiting.ts";
import type { Eventually } from "../../../values/value.ts";
import { MAX_FORM_FIELDS, MULTIPART, mediaTypeOf, URLENCODED } from "../../../web/request/body.ts";
import { notTextIn } from "../../../web/request/sent-body.ts";
import { decodeWhole, strictDecoder } from "../../common/decode-text.ts";
import { budget, UNCOUNTED_BYTES } from "./budget.ts";
import type { Incoming } from "./incoming.ts";
import { Rejected, TOO_BUSY } from "./rejected.ts";

export interface BodyLimits {
  readonly maxBytes: number;
  readonly stallMs: number;
}

type Done = (rejected: Rejected | null) => void;

const CHUNKS_JOINED = 1024;

const tooLarge = (maxBytes: number) => new Rejected(413, `the body is over the limit of ${maxBytes} bytes`);

const codingOf = ({ headers }: Incoming) => headers["content-encoding"]?.trim().toLowerCase() || "identity";

/** Checks the body's declared size and encoding, before any of it is read. */
export function checkBodyHead(message: Incoming, maxBytes: number): Rejected | null {
  if (Number(message.headers["content-length"]) > maxBytes) return tooLarge(maxBytes);
  if (["identity", "gzip", "x-gzip"].includes(codingOf(message))) return null;
  return new Rejected(415, "the body's content-encoding must be gzip, or none");
}

/** Fills in the message's body. `done` is not called if the client goes away first. */
export function readBody(raw: IncomingMessage, message: Incoming, limits: BodyLimits, done: Done): void {
  // Most bodies come with their head, and then need no listeners and no timer.
  const isWhole = raw.complete && raw.readableLength <= Math.min(UNCOUNTED_BYTES, limits.maxBytes);
  // Since Node 26, `read` gives only the first chunk unless it is told how much to read.
  if (isWhole) takeIn(message, raw.read(raw.readableLength) ?? Buffer.alloc(0), limits.maxBytes, done);
  else if (!raw.destroyed) collect(raw, message, limits, done);
}

function takeIn(message: Incoming, bytes: Buffer, maxBytes: number, done: Done): void {
  const plain = codingOf(message) === "identity" ? bytes : decompress(message, bytes, maxBytes);
  andThen(
    andThen(plain, (body) => (body instanceof Rejected ? body : interpret(message, body))),
    done,
  );
}

function collect(raw: IncomingMessage, message: Incoming, { maxBytes, stallMs }: BodyLimits, done: Done): void {
  const chunks: Buffer[] = [];
  let size = 0;
  let received = 0;
  let counted = UNCOUNTED_BYTES;
  let reading = true;

  const stop = () => {
    reading = false;
    clearTimeout(stall);
    raw.off("data", take);
  };
  const refuse = (rejected: Rejected) => {
    stop();
    chunks.length = 0;
    done(rejected);
  };
  // The timer may have run out only because the program was busy. So let the socket be read once more before refusing.
  const onStall = () => {
    const before = size;
    setImmediate(() => reading && size === before && refuse(new Rejected(408, "the body stopped coming")));
  };
  const stall = setTimeout(onStall, stallMs);
  const take = (chunk: Buffer) => {
    size += chunk.length;
    stall.refresh();
    if (size > maxBytes) return refuse(tooLarge(maxBytes));
    // Count bytes as they arrive. Otherwise a client could use up the budget just by declaring large bodies.
    for (; counted < size; counted += UNCOUNTED_BYTES) if (!message.hold(UNCOUNTED_BYTES)) return refuse(TOO_BUSY);
    chunks.push(chunk);
    // A Buffer costs some hundred bytes, so a body that comes byte by byte is joined as it goes.
    if (++received % CHUNKS_JOINED === 0) chunks.push(Buffer.concat(chunks.splice(-CHUNKS_JOINED)));
  };

  raw.on("data", take);
  raw.on("close", () => {
    if (reading) message.release();
    stop();
  });
  raw.on("end", () => {
    if (!reading) return;
    stop();
    takeIn(message, chunks.length === 1 ? chunks[0] : Buffer.concat(chunks.splice(0)), maxBytes, done);
  });
}

let lastUnpacking: Promise<unknown> = Promise.resolve();

/** A body's size is known only once it is unpacked, so bodies take turns, and each is counted before the next begins. */
function decompress(message: Incoming, bytes: Buffer, maxBytes: number): Promise<Buffer | Rejected> {
  const unpack = (maxOutputLength: number, ifLarger: Rejected) =>
    promisify(gunzip)(bytes, { maxOutputLength }).catch((error: NodeJS.ErrnoException) =>
      error.code === "ERR_BUFFER_TOO_LARGE" ? ifLarger : new Rejected(400, "the body is not valid gzip"),
    );
  const unpacked = lastUnpacking.then(async () => {
    const body = await (budget.isFull
      ? unpack(Math.min(UNCOUNTED_BYTES, maxBytes), TOO_BUSY)
      : unpack(maxBytes, tooLarge(maxBytes)));
    return body instanceof Rejected || body.length <= UNCOUNTED_BYTES || message.hold(body.length) ? body : TOO_BUSY;
  });
  lastUnpacking = unpacked.then(() => {});
  return unpacked;
}

const STRICT_UTF8 = strictDecoder("utf-8");

function interpret(message: Incoming, bytes: Buffer): Eventually<Rejected | null> {
  message.bytes = bytes;
  const contentType = message.headers["content-type"] ?? "";
  if (contentType === "application/json") return decodeInto(message, bytes, STRICT_UTF8);
  const mediaType = mediaTypeOf(contentType);
  if (mediaType === MULTIPART) {
    return import("./multipart.ts").then(({ readMultipart }) => readMultipart(message, bytes));
  }
  const named = charsetOf(contentType);
  // Java writes plain "UTF-16" high byte first, and says so only by the byte order mark.
  const decoder = strictDecoder(/^utf-16$/i.test(named) && bytes[0] === 0xfe ? "utf-16be" : named);
  const isLegacyForm = mediaType === URLENCODED && decoder.encoding !== "utf-8";
  return (isLegacyForm ? readLegacyForm(message, bytes, decoder) : null) ?? decodeInto(message, bytes, decoder);
}

function decodeInto(message: Incoming, bytes: Buffer, decoder: TextDecoder): Rejected | null {
  try {
    message.body = decodeWhole(decoder, bytes);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_STRING_TOO_LONG")
      return new Rejected(413, "the body is too long to hold as text");
    message.textProblem = notTextIn(decoder.encoding);
  }
  return null;
}

/** A form whose escapes stand for the bytes of another charset. */
function readLegacyForm(message: Incoming, bytes: Buffer, decoder: TextDecoder): Rejected | null {
  const byteOf = (mark: string) => (mark === "+" ? " " : String.fromCharCode(Number.parseInt(mark.slice(1), 16)));
  const decode = (text: string) =>
    decodeWhole(decoder, Buffer.from(text.replace(/\+|%[\da-f]{2}/gi, byteOf), "latin1"));
  const fields = bytes
    .toString("latin1")
    .trimEnd()
    .split("&", MAX_FORM_FIELDS + 1);
  try {
    message.parts = fields.filter(Boolean).map((field) => {
      const equals = `${field}=`.indexOf("=");
      return { name: decode(field.slice(0, equals)), value: decode(field.slice(equals + 1)) };
    });
    return null;
  } catch {
    return new Rejected(400, notTextIn(decoder.encoding));
  }
}
