import { settle } from "../../context/waiting.ts";
import { contentOfFile, headersOf } from "../../testing/answers.ts";
import type { Clock } from "../../testing/clock.ts";
import type { ExampleRun } from "../../testing/run-example.ts";
import type { Stage } from "../../testing/stage.ts";
import { Failure } from "../../values/failure.ts";
import { textOf } from "../../values/print.ts";
import type { HttpResponse, SocketListener, StreamBody } from "../../web/messages.ts";
import { requestContext, type WebRequest } from "../../web/request/request.ts";
import type { SentRequest, SentResponse, Served, Services } from "./protocol.ts";

const VISITOR_IP = "127.0.0.1";

/** A program that is kept running inside the sandbox, for the playground to send requests to. */
export class ServedProgram {
  readonly clock: Clock;
  private readonly stage: Stage;
  private readonly sockets = new Map<number, SocketListener>();
  private readonly openStreams = new Set<number>();
  private serial = 0;

  constructor(
    private readonly run: ExampleRun,
    private readonly outside: Pick<Services, "tell" | "overrun">,
  ) {
    this.stage = run.stage;
    this.clock = run.stage.clock;
  }

  async start(): Promise<Served> {
    const problem = await this.run.start();
    if (this.run.isServing) this.stage.program.checkpoint = () => this.failIfOutOfTime();
    return { problem, serves: this.run.isServing };
  }

  /** The simulated clock stands still in a loop, so the runtime's own compute limit would never end one. */
  private failIfOutOfTime(): void {
    const reason = this.outside.overrun();
    if (reason !== null) throw new Failure(reason, false);
  }

  get code(): string {
    return this.run.code;
  }

  async request(request: SentRequest): Promise<SentResponse> {
    const response = await this.handle(request);
    const head = { status: response.status, headers: headersOf(response), body: "", stream: null };
    const body = request.method === "HEAD" ? "" : (response.body ?? "");
    if (typeof body === "string") return { ...head, body };
    if (body.kind === "stream") return { ...head, stream: this.stream(body) };
    if (body.kind === "bytes") return { ...head, body: body.bytes };
    if (body.kind === "socket") return head;
    return { ...head, body: await contentOfFile(this.stage.host, body) };
  }

  async userOf(request: SentRequest): Promise<string | null> {
    const { authenticate } = await import("../../mcp/http/authenticate.ts");
    const ctx = requestContext(this.stage.program, { ...request, ip: VISITOR_IP });
    const user = (await settle(authenticate(ctx, ctx.request as WebRequest)))?.user ?? null;
    return user === null ? null : textOf(user);
  }

  mcp(line: string): Promise<string | null> {
    return this.stage.overStdio(line);
  }

  async openSocket(request: SentRequest): Promise<number | null> {
    const { body } = await this.handle({ ...request, headers: { upgrade: "websocket", ...request.headers } });
    if (typeof body === "string" || body?.kind !== "socket") return null;
    const id = ++this.serial;
    const send = (text: string) => this.outside.tell({ type: "socket", id, text });
    this.sockets.set(id, body.open({ send, close: () => this.close(id) }));
    return id;
  }

  sendSocket(id: number, text: string): void {
    this.sockets.get(id)?.message(text);
  }

  /** A socket or a stream. */
  close(id: number): void {
    this.openStreams.delete(id);
    const listener = this.sockets.get(id);
    if (!listener) return;
    this.sockets.delete(id);
    this.outside.tell({ type: "socket", id, text: null });
    listener.closed();
  }

  private async handle(request: SentRequest): Promise<HttpResponse> {
    return this.stage.app.handle({ ...request, ip: VISITOR_IP });
  }

  private stream(body: StreamBody): number {
    const id = ++this.serial;
    const { openStreams } = this;
    const { tell } = this.outside;
    openStreams.add(id);
    // After the head has been told.
    this.clock.setTimer(0, async () => {
      await body.run({
        write: (text) => tell({ type: "chunk", id, text }),
        get closed() {
          return !openStreams.has(id);
        },
      });
      openStreams.delete(id);
      tell({ type: "chunk", id, text: null });
    });
    return id;
  }
}
