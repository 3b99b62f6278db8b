import { promisify } from "node:util";
import { gzip, gzipSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import type { Eventually } from "../../../values/value.ts";
import { addVary, type HeaderList, headerValue, setHeader } from "../../../web/responses/headers.ts";

export const MIN_COMPRESSED_BYTES = 1024;

/** Up to this, compressing takes less than a trip through the thread pool. */
const QUICK_BYTES = 32 * 1024;

const MAX_KEPT_BYTES = 32 * 1024 * 1024;

const COMPRESSIBLE =
  /^(?:text\/|application\/(?:json|xml|javascript|x-ndjson|wasm)\s*(?:;|$)|[^;]*\+(?:json|xml)\s*(?:;|$))/i;

function acceptsGzip(header: string): boolean {
  const weightOf = (coding: RegExp) => {
    const found = coding.exec(header);
    return found ? Number(found[1] ?? 1) : undefined;
  };
  return (weightOf(/(?:^|,)\s*gzip\s*(?:;\s*q=([\d.]+)|,|$)/i) ?? weightOf(/\*\s*(?:;\s*q=([\d.]+))?/) ?? 0) > 0;
}

/** Whether to compress a 200's body that is large enough. The headers are changed to say so. */
export function choosesGzip(headers: HeaderList, accepted: string | undefined): boolean {
  const type = headerValue(headers, "content-type") ?? "";
  if (!COMPRESSIBLE.test(type) || headerValue(headers, "content-encoding") !== undefined) return false;
  addVary(headers, "accept-encoding");
  if (accepted === undefined || !acceptsGzip(accepted)) return false;
  headers.push("content-encoding", "gzip");
  // A strong ETag promises identical bytes, so the compressed body gets a weak one.
  const etag = headerValue(headers, "etag");
  if (etag?.startsWith('"')) setHeader(headers, "etag", `W/${etag}`);
  return true;
}

const gzipLater = promisify(gzip);

export function compress(body: string | Uint8Array): Eventually<Buffer> {
  if (body.length > QUICK_BYTES) return gzipLater(body, { level: 4 });
  // Most of the time for a small body goes on clearing tables, so they are no larger than it can use.
  const windowBits = Math.max(11, Math.ceil(Math.log2(body.length)));
  return gzipSync(body, { level: 2, windowBits, memLevel: windowBits - 7, chunkSize: 4000 });
}

/** Files as they were last compressed, since the same few are asked for again and again. */
export class CompressedFiles {
  private readonly kept = new LRUCache<string, Promise<Buffer>>({ maxSize: MAX_KEPT_BYTES });

  /** `version` differs whenever the file does. */
  get(version: string, size: number, read: () => Buffer): Promise<Buffer> {
    let compressed = this.kept.get(version);
    if (compressed !== undefined) return compressed;
    compressed = gzipLater(read());
    this.kept.set(version, compressed, { size });
    return compressed;
  }
}
