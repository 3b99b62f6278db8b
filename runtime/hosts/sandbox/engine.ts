// A page's handle on the sandbox. It is small, and loads nothing until it is first called.

import type { Example, Outcome } from "../../testing/example.ts";
import type { FormPart } from "../../web/messages.ts";
import { sentBody } from "../../web/request/sent-body.ts";
import { decodeText } from "../common/decode-text.ts";
import {
  IN_MEMORY,
  type ProgramEvent,
  type Rows,
  type SentRequest,
  type SentResponse,
  type Served,
  type Table,
  valueOfAnswer,
} from "./protocol.ts";
import { SavedData } from "./saved-data.ts";
import type { WorkerCall, WorkerEvent } from "./web-worker.ts";

export type EngineEvent =
  | Exclude<ProgramEvent, { type: "chunk" }>
  /** Null bytes: the stream has ended. */
  | { readonly type: "chunk"; readonly id: number; readonly bytes: Uint8Array | null }
  /** The program wrote to a database. */
  | { readonly type: "written" }
  /** The program passed a cap, and is gone. `wasAnswering` if a call to it was under way. */
  | { readonly type: "ended"; readonly why: string; readonly wasAnswering: boolean };

export interface EngineRequest {
  readonly method: string;
  /** The path and query. */
  readonly url: string;
  /** By lower-case name. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
}

export type EngineResponse = Omit<SentResponse, "body"> & { readonly body: Uint8Array };

/** A call was cut short by `stop`, by a restart, or because the program passed a cap. */
export class Stopped extends Error {}

const bytesOf = (content: string | Uint8Array) =>
  typeof content === "string" ? new TextEncoder().encode(content) : content;

async function sentPart([name, value]: [string, FormDataEntryValue]): Promise<FormPart> {
  if (typeof value === "string") return { name, value };
  const content = new Uint8Array(await value.arrayBuffer());
  return { name, filename: value.name, type: value.type, size: value.size, content };
}

async function sentRequest({ method, url, headers: given, body = "" }: EngineRequest): Promise<SentRequest> {
  const headers: Record<string, string> = { host: "localhost", ...given };
  const type = headers["content-type"] ?? "";
  const content = new Response(body as BodyInit, { headers: { "content-type": type } });
  if (!type.startsWith("multipart/form-data"))
    return { method, target: url, headers, ...sentBody(decodeText, body, type) };
  const fields = [...(await content.formData())].filter(([, value]) => typeof value === "string" || value.name !== "");
  return { method, target: url, headers, body: "", parts: await Promise.all(fields.map(sentPart)) };
}

export class Engine {
  private worker: Worker | null = null;
  private readonly pending = new Map<number, { resolve(value: never): void; reject(error: unknown): void }>();
  private serial = 0;
  private data = new SavedData();
  /** False in a new worker, and after `run`, which clears the worker's databases. */
  private workerHasData = false;
  private onEvent: (event: EngineEvent) => void = () => {};

  /** Runs an example just as refcheck does. It ends a served program. */
  run(example: Example): Promise<Outcome> {
    this.cutShort("another program was started");
    return this.call("run", example);
  }

  /** Runs the top level and any scenario, and leaves the program running, on the real clock. It keeps `data` up to date. */
  async serve(example: Example, onEvent: (event: EngineEvent) => void, data = new SavedData()): Promise<Served> {
    this.cutShort("another program was started");
    this.onEvent = onEvent;
    this.data = data;
    // As on a server, a database with no file does not outlast its program.
    data.databases = new Map([...data.databases].filter(([path]) => path !== IN_MEMORY));
    return this.call("serve", example, Date.now(), crypto.getRandomValues(new Int32Array(1))[0], [...data.files]);
  }

  async request(request: EngineRequest): Promise<EngineResponse> {
    const response = await this.call<SentResponse>("request", await sentRequest(request));
    return { ...response, body: bytesOf(response.body) };
  }

  /** The user that a cookie or a token among these headers stands for at the MCP endpoint; null for no one. */
  async userOf(request: Pick<EngineRequest, "url" | "headers">): Promise<string | null> {
    return this.call("userOf", await sentRequest({ ...request, method: "POST" }));
  }

  /** A JSON-RPC message to the MCP endpoint on stdio; null if it has no answer. */
  mcp(line: string): Promise<string | null> {
    return this.call<string | null>("mcp", line);
  }

  /** Gives the id of its `socket` events; null if the program refuses. */
  async openSocket(request: Pick<EngineRequest, "url" | "headers">): Promise<number | null> {
    return this.call("openSocket", await sentRequest({ ...request, method: "GET" }));
  }

  sendSocket(id: number, text: string): void {
    this.worker?.postMessage({ id: 0, name: "sendSocket", args: [id, text] } satisfies WorkerCall);
  }

  /** Ends a stream too. */
  closeSocket(id: number): void {
    this.worker?.postMessage({ id: 0, name: "closeSocket", args: [id] } satisfies WorkerCall);
  }

  tables(): Promise<Table[]> {
    return this.call("tables");
  }

  /** A page of a query's rows. Like `tables`, it works after `stop` too. */
  select(database: string, sql: string, offset: number): Promise<Rows> {
    return this.call("select", database, sql, offset);
  }

  code(): Promise<string> {
    return this.call("code");
  }

  /** Ends whatever is running, at once. */
  stop(why = "it was stopped"): void {
    this.worker?.terminate();
    this.worker = null;
    this.workerHasData = false;
    this.rejectPending(why);
  }

  /** The worker is kept, and warm, unless it may be busy. */
  private cutShort(why: string): void {
    if (this.pending.size > 0) this.stop(why);
    this.onEvent = () => {};
  }

  private rejectPending(why: string): void {
    for (const { reject } of this.pending.values()) reject(new Stopped(why));
    this.pending.clear();
  }

  private call<T>(name: WorkerCall["name"], ...args: unknown[]): Promise<T> {
    const needsData = name === "serve" || ((name === "tables" || name === "select") && !this.workerHasData);
    const databases = needsData ? this.data.databases : undefined;
    if (needsData || name === "run") this.workerHasData = needsData;
    if (!this.worker) {
      this.worker = new Worker(new URL("./web-worker.ts", import.meta.url), { type: "module" });
      this.worker.onmessage = ({ data }: MessageEvent<WorkerEvent>) => this.receive(data);
      this.worker.onerror = ({ message }) => this.stop(message || "the sandbox could not be loaded");
    }
    const id = ++this.serial;
    this.worker.postMessage({ id, name, args, databases });
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
  }

  private receive(event: WorkerEvent): void {
    if (event.type === "done") {
      const call = this.pending.get(event.id);
      this.pending.delete(event.id);
      try {
        call?.resolve(valueOfAnswer(event.answer));
      } catch (error) {
        call?.reject(error);
      }
    } else if (event.type === "ended") {
      const wasAnswering = this.pending.size > 0;
      this.rejectPending(event.why);
      this.onEvent({ ...event, wasAnswering });
    } else if (event.type === "file") {
      this.data.change(event.path, event.content);
    } else if (event.type === "databases") {
      this.data.databases = event.databases;
      this.onEvent({ type: "written" });
    } else if (event.type === "chunk") {
      this.onEvent({ type: "chunk", id: event.id, bytes: event.text === null ? null : bytesOf(event.text) });
    } else this.onEvent(event);
  }
}
