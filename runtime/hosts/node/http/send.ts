import { closeSync, createReadStream, fstatSync, openSync, readSync } from "node:fs";
import { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Program } from "../../../context/program.ts";
import { andThen } from "../../../context/waiting.ts";
import type { Eventually } from "../../../values/value.ts";
import type { FileBody, HttpResponse, Sink, StreamBody } from "../../../web/messages.ts";
import type { HeaderList } from "../../../web/responses/headers.ts";
import { budget, UNCOUNTED_BYTES } from "./budget.ts";
import { CompressedFiles, choosesGzip, compress, MIN_COMPRESSED_BYTES } from "./compress.ts";
import { closeOnHangUp } from "./hang-up.ts";
import { TOO_BUSY } from "./rejected.ts";

/** A file up to this size is read in one go. */
const SMALL_FILE_BYTES = 128 * 1024;
const MAX_COMPRESSED_FILE_BYTES = 8 * 1024 * 1024;

/** Node writes a text of up to about this size without allocating. */
const JOINED_BYTES = 14 * 1024;

const BEYOND_ASCII = /[^\0-\x7f]/;

/** Puts answers on the wire. */
export class Sender {
  /** Once set, each answer closes its connection. */
  closing = false;
  private readonly compressedFiles = new CompressedFiles();

  constructor(
    private readonly locateFile: (path: string) => string,
    private readonly stallMs: number,
  ) {}

  /** Throws a `Rejected` if the budget has no room for the answer. */
  send(out: ServerResponse, answer: HttpResponse, program: Program): Eventually<void> {
    const { status, headers, body } = answer;
    if (typeof body === "string") return this.sendContent(out, status, headers, body);
    if (body === null) {
      if (status === 205) headers.push("content-length", "0");
      return void this.head(out, status, headers).end();
    }
    if (body.kind === "bytes") return this.sendContent(out, status, headers, body.bytes);
    if (body.kind === "socket") {
      const reason = ["content-type", "text/plain; charset=utf-8", "upgrade", "websocket"];
      return this.sendContent(out, 426, [...headers, ...reason], "this address takes only a WebSocket");
    }
    return body.kind === "file" ? this.sendFile(out, answer, body) : this.sendStream(out, answer, body, program);
  }

  private head(out: ServerResponse, status: number, headers: HeaderList): ServerResponse {
    // Node writes a header's characters as single bytes.
    for (let index = 1; index < headers.length; index += 2) {
      if (BEYOND_ASCII.test(headers[index])) headers[index] = Buffer.from(headers[index]).toString("latin1");
    }
    if (this.closing) out.shouldKeepAlive = false;
    return out.writeHead(status, headers);
  }

  private sendContent(
    out: ServerResponse,
    status: number,
    headers: HeaderList,
    body: string | Uint8Array,
  ): Eventually<void> {
    const length = Buffer.byteLength(body);
    if (length > UNCOUNTED_BYTES && !out.destroyed) {
      // Only a GET is refused, since it can be repeated. A write has already happened, and its client must get the
      // response.
      if (budget.isFull && out.req.method === "GET") throw TOO_BUSY;
      out.once("close", budget.hold(length));
    }
    if (length >= MIN_COMPRESSED_BYTES && status === 200 && choosesGzip(headers, out.req.headers["accept-encoding"])) {
      return andThen(compress(body), (bytes) => this.sendWhole(out, status, headers, bytes, bytes.length));
    }
    this.sendWhole(out, status, headers, length === body.length ? body : Buffer.from(body), length);
  }

  /** Text must be ASCII. */
  private sendWhole(
    out: ServerResponse,
    status: number,
    headers: HeaderList,
    body: string | Uint8Array,
    length: number,
  ): void {
    headers.push("content-length", `${length}`);
    if (length > UNCOUNTED_BYTES) this.dropIfStalled(out);
    this.head(out, status, headers);
    if (typeof body === "string" && length <= JOINED_BYTES && joinToHead(out, body)) out.end();
    else out.end(body, "latin1");
  }

  /** Node's timer starts again whenever part of a write gets through. */
  private dropIfStalled(out: ServerResponse): void {
    out.setTimeout(2 * this.stallMs, () => out.writableLength > 0 && out.destroy());
  }

  private async sendFile(out: ServerResponse, { status, headers }: HttpResponse, body: FileBody): Promise<void> {
    const path = this.locateFile(body.path);
    // From here on it is the same file, even if another is moved into its place.
    const fd = openSync(path, "r");
    let streamOwnsFile = false;
    try {
      const { size, ino, mtimeMs } = fstatSync(fd);
      const { start } = body;
      // A whole file that was replaced since the route chose it goes out as it is now, and not cut to its old size.
      const length = status === 206 ? body.length : size;
      if (size < start + length) throw new Error("it has become shorter");
      const read = () => {
        const bytes = Buffer.alloc(length);
        readSync(fd, bytes, 0, length, start);
        return bytes;
      };
      const mayCompress = status === 200 && length >= MIN_COMPRESSED_BYTES && length <= MAX_COMPRESSED_FILE_BYTES;
      if (mayCompress && choosesGzip(headers, out.req.headers["accept-encoding"])) {
        const bytes = await this.compressedFiles.get(`${path} ${ino} ${mtimeMs} ${length}`, length, read);
        return this.sendWhole(out, status, headers, bytes, bytes.length);
      }
      if (out.req.method === "HEAD") return this.sendWhole(out, status, headers, "", length);
      if (length <= SMALL_FILE_BYTES) return this.sendWhole(out, status, headers, read(), length);

      headers.push("content-length", `${length}`);
      this.dropIfStalled(out);
      this.head(out, status, headers).strictContentLength = true;
      streamOwnsFile = true;
      await pipeline(createReadStream(path, { fd, start, end: start + length - 1 }), out).catch(() => out.destroy());
    } finally {
      if (!streamOwnsFile) closeSync(fd);
    }
  }

  private async sendStream(out: ServerResponse, { status, headers }: HttpResponse, body: StreamBody, program: Program) {
    this.head(out, status, headers);
    if (out.req.method === "HEAD") return void out.end();
    out.write("", "latin1");
    closeOnHangUp(out);
    this.dropIfStalled(out);
    const sink: Sink = {
      get closed() {
        return out.destroyed || program.phase === "stopping";
      },
      async write(chunk) {
        if (chunk.length > UNCOUNTED_BYTES && budget.isOverdrawn) out.destroy();
        else if (!out.write(chunk) && !out.destroyed) await drained(out).then(budget.hold(out.writableLength));
        // Other requests get their turn however fast this client reads.
        await nextTurn();
      },
    };
    await nextTurn();
    if ((await body.run(sink)) === "done") out.end();
    else if (out.socket) out.socket.destroySoon();
    else out.destroy();
  }
}

/**
 * `end(body)` makes two chunks and a vectored write, which is a seventh of a small request's CPU time. With the body
 * joined to the head that Node has prepared, it is one plain write. False if that cannot safely be done.
 */
function joinToHead(out: ServerResponse, body: string): boolean {
  const inner = out as unknown as { _header?: unknown; _headerSent?: unknown; _hasBody?: unknown };
  // Middleware of a server that Quillo is mounted in may have replaced `end`, and must see the body.
  const isPlain = out.end === ServerResponse.prototype.end && !out.chunkedEncoding;
  if (!isPlain || typeof inner._header !== "string" || inner._headerSent !== false || inner._hasBody !== true)
    return false;
  inner._header += body;
  return true;
}

const drained = (out: ServerResponse) =>
  new Promise<void>((resolve) => {
    const done = () => {
      out.off("drain", done).off("close", done);
      resolve();
    };
    out.on("drain", done).on("close", done);
  });
