import type { Eventually } from "../values/value.ts";

export interface NetworkHost {
  /** As `new URL(text, base)` reads it; null if it cannot. */
  parseUrl(text: string, base?: string): { readonly href: string; readonly origin: string } | null;
  /** One exchange, following no redirect. */
  sendHttp(request: OutgoingRequest): Eventually<IncomingAnswer | { readonly problem: string }>;
}

export interface OutgoingRequest {
  readonly method: string;
  /** An `href` from `parseUrl`, http or https. */
  readonly url: string;
  /** Names in lower case. */
  readonly headers: readonly (readonly [string, string])[];
  readonly body: string | Uint8Array | null;
  readonly timeoutMs: number;
  /** Of the answer's body, once decompressed. */
  readonly maxBytes: number;
  /** Refuse, without connecting, a host that resolves to an address that is not public. */
  readonly publicOnly: boolean;
  /** Answer a 2xx as soon as its head has come, with a `stream` in place of the body. */
  readonly streams?: boolean;
}

export interface IncomingAnswer {
  readonly status: number;
  /** Names in lower case, repeats joined by ", ". */
  readonly headers: readonly (readonly [string, string])[];
  /** Each Set-Cookie header. Joined, they cannot be told apart, since a date in one has a comma. */
  readonly cookies?: readonly string[];
  /** A text stands for its UTF-8. */
  readonly body: string | Uint8Array;
  readonly stream?: AnswerStream;
}

/** A body that is still coming. Whoever gets one must close it. */
export interface AnswerStream {
  /** The next chunk of text, or null at the end. It rejects with an Error whose message is the reason. */
  read(timeoutMs: number): Promise<string | null>;
  close(): void;
}
