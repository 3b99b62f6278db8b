import type { Eventually } from "../values/value.ts";

/** A request as a host hands it over: whole, within the size limits, and with its content coding undone. */
export interface HttpRequest {
  readonly method: string;
  /** The path and query, as sent. */
  readonly target: string;
  /** By lower-case name, with repeats joined. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  /** The client's address. */
  readonly ip: string;
  /** What tells clients apart for limits on connections, where that is not `ip`: behind a proxy that is not trusted. */
  readonly client?: string;
  /** A trusted proxy says that it came over HTTPS. */
  readonly isHttps?: boolean;
  /** "" for none, and for multipart. */
  readonly body: string;
  /** The body as it came. A host that was given a text may leave them out. */
  readonly bytes?: Uint8Array;
  /** Set when its bytes are no text in its charset. `body` is then "". */
  readonly textProblem?: string;
  /** A form that the host has taken apart, as it must a multipart one. */
  readonly parts?: readonly FormPart[];
  /** Asks to be told if the client goes away before it has its whole answer. */
  onGone?(listener: () => void): void;
}

export type FormPart = { readonly name: string; readonly value: string } | FilePart;

export interface FilePart {
  readonly name: string;
  readonly filename: string;
  readonly type: string;
  /** In bytes. */
  readonly size: number;
  readonly content: string | Uint8Array;
}

/** The host adds `content-length` to text, compresses, and leaves the body out for HEAD. */
export interface HttpResponse {
  readonly status: number;
  /** Name, value, name, value... Names are in lower case, and only `set-cookie` repeats. */
  readonly headers: string[];
  readonly body: string | BytesBody | FileBody | StreamBody | SocketBody | null;
}

export interface BytesBody {
  readonly kind: "bytes";
  readonly bytes: Uint8Array;
}

export interface FileBody {
  readonly kind: "file";
  /** As the host's file calls take it. */
  readonly path: string;
  /** In bytes. */
  readonly start: number;
  readonly length: number;
}

export interface StreamBody {
  readonly kind: "stream";
  /** Call it once the head is out; it never throws. "cut" means that the client must not take the body for whole. */
  run(sink: Sink): Eventually<"done" | "cut">;
}

export interface Sink {
  /** Waits while the client is behind. */
  write(chunk: string | Uint8Array): Eventually<void>;
  /** Whether the client has gone. */
  readonly closed: boolean;
}

/** An accepted WebSocket upgrade. */
export interface SocketBody {
  readonly kind: "socket";
  open(socket: Socket): SocketListener;
}

/** Text messages only. The host pings, and drops a peer that is silent or far behind. */
export interface Socket {
  send(text: string): void;
  close(): void;
}

export interface SocketListener {
  message(text: string): void;
  closed(): void;
}
