import dns from "node:dns";
import http from "node:http";
import https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { pipeline, type Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import { charsetOf } from "../../context/decode.ts";
import type { AnswerStream, IncomingAnswer, OutgoingRequest } from "../../context/host-network.ts";
import { strictDecoder } from "../common/decode-text.ts";
import { isPublicAddress } from "./public-address.ts";

const NOT_PUBLIC = "the address is not a public one";

/** The socket connects to exactly the addresses that were checked, so DNS cannot give a private one in between. */
const publicLookup: LookupFunction = (hostname, options, callback) =>
  dns.lookup(hostname, { ...options, all: true }, (error, addresses) => {
    if (error) callback(error, "");
    else if (!addresses.every(({ address }) => isPublicAddress(address))) callback(new Error(NOT_PUBLIC), "");
    else if (options.all) callback(null, addresses);
    else callback(null, addresses[0].address, addresses[0].family);
  });

const POOLING = { keepAlive: true, timeout: 5000 };

// A kept-alive socket to a private address must never serve a request for a public one.
const AGENTS = {
  any: { http: new http.Agent(POOLING), https: new https.Agent(POOLING) },
  public: {
    http: new http.Agent({ ...POOLING, lookup: publicLookup }),
    https: new https.Agent({ ...POOLING, lookup: publicLookup }),
  },
};

const DECOMPRESSORS = new Map<string, () => Transform>([
  ["gzip", zlib.createUnzip],
  ["x-gzip", zlib.createUnzip],
  ["deflate", zlib.createUnzip],
  ["br", zlib.createBrotliDecompress],
]);

const REASONS: Record<string, string | undefined> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was cut",
  EPIPE: "the connection was cut",
  ENOTFOUND: "no such host is known",
  EAI_AGAIN: "the host's name could not be looked up",
};

function answerTo(request: OutgoingRequest, signal: AbortSignal): Promise<http.IncomingMessage> {
  const url = new URL(request.url);
  const literal = url.hostname.replace(/^\[|\]$/g, "");
  if (request.publicOnly && isIP(literal) && !isPublicAddress(literal)) throw new Error(NOT_PUBLIC);
  const isSecure = url.protocol === "https:";
  const agent = AGENTS[request.publicOnly ? "public" : "any"][isSecure ? "https" : "http"];
  // As bytes, so that Node writes the head apart from the body, in Latin-1; each character of a header is then one byte.
  const body = request.body === null ? undefined : Buffer.from(request.body);
  const headers = Object.fromEntries(
    request.headers.map(([name, value]) => [name, Buffer.from(value).toString("latin1")]),
  );
  if (body) headers["content-length"] = String(body.length);
  return new Promise((resolve, reject) => {
    const outgoing = (isSecure ? https : http).request(
      url,
      { method: request.method, headers, agent, signal },
      resolve,
    );
    outgoing.on("error", (error: NodeJS.ErrnoException) => {
      // The server closed an idle socket just as it was used again. Only a read is safe to send twice.
      const isStale = outgoing.reusedSocket && error.code === "ECONNRESET" && /^(GET|HEAD)$/.test(request.method);
      if (isStale) resolve(answerTo(request, signal));
      else reject(error);
    });
    outgoing.on("close", () => reject(new Error("the connection was cut")));
    outgoing.end(body);
  });
}

const hasNoBody = ({ headers, statusCode }: http.IncomingMessage, method: string) =>
  method === "HEAD" || Number(headers["content-length"]) === 0 || statusCode === 204 || statusCode === 304;

function decompressed(incoming: http.IncomingMessage, method: string): Readable {
  const decompressor = DECOMPRESSORS.get(incoming.headers["content-encoding"]?.toLowerCase() ?? "");
  if (!decompressor || hasNoBody(incoming, method)) return incoming;
  // These headers describe the compressed body, and the program gets the decompressed one.
  delete incoming.headersDistinct["content-encoding"];
  delete incoming.headersDistinct["content-length"];
  return pipeline(incoming, decompressor(), () => {});
}

async function bodyOf(incoming: http.IncomingMessage, { method, maxBytes }: OutgoingRequest): Promise<Buffer> {
  const tooLarge = () => new Error(`the answer is over ${maxBytes} bytes`);
  if (!hasNoBody(incoming, method) && Number(incoming.headers["content-length"]) > maxBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of decompressed(incoming, method)) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function reasonFor(error: unknown, { signal }: AbortController): string {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return signal.aborted ? "it timed out" : (REASONS[code] ?? (message || code));
}

function streamOf(incoming: http.IncomingMessage, method: string, abort: AbortController): AnswerStream {
  const chunks: AsyncIterator<Buffer> = decompressed(incoming, method)[Symbol.asyncIterator]();
  const decoder = strictDecoder(charsetOf(incoming.headers["content-type"]));
  return {
    async read(timeoutMs) {
      const timer = setTimeout(() => abort.abort(), timeoutMs);
      try {
        const { done, value } = await chunks.next();
        // With no length declared, giving up on the connection looks like the end of the body.
        abort.signal.throwIfAborted();
        return done ? decoder.decode() || null : decoder.decode(value, { stream: true });
      } catch (error) {
        throw new Error(reasonFor(error, abort));
      } finally {
        clearTimeout(timer);
      }
    },
    close: () => void incoming.destroy(),
  };
}

function headOf({ statusCode = 0, headersDistinct }: http.IncomingMessage): Omit<IncomingAnswer, "body"> {
  const asText = (value: string) => Buffer.from(value, "latin1").toString();
  const headers = Object.entries(headersDistinct).map(
    ([name, values = []]) => [name, asText(values.join(", "))] as const,
  );
  return { status: statusCode, headers, cookies: headersDistinct["set-cookie"]?.map(asText) };
}

export async function sendHttp(request: OutgoingRequest): Promise<IncomingAnswer | { problem: string }> {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), request.timeoutMs);
  try {
    const incoming = await answerTo(request, abort.signal);
    const content =
      request.streams && (incoming.statusCode ?? 0) < 300
        ? { body: "", stream: streamOf(incoming, request.method, abort) }
        : { body: await bodyOf(incoming, request) };
    return { ...headOf(incoming), ...content };
  } catch (error) {
    const problem = reasonFor(error, abort);
    abort.abort();
    return { problem };
  } finally {
    clearTimeout(timer);
  }
}
