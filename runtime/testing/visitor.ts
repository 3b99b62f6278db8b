import type { Context } from "../context/context.ts";
import type { Host } from "../context/host.ts";
import type { Bytes } from "../values/bytes.ts";
import { fail } from "../values/failure.ts";
import { entriesOf, mapFrom } from "../values/map.ts";
import { type OptionRules, readOptions } from "../values/options.ts";
import { textOf } from "../values/print.ts";
import type { Value, ValueMap } from "../values/value.ts";
import { contentTypeOf, readBody } from "../web/client/http-client.ts";
import type { HttpRequest, StreamBody } from "../web/messages.ts";
import { sentBody } from "../web/request/sent-body.ts";
import { type Answer, contentOfFile, describeAnswer, headersOf, joined } from "./answers.ts";
import { CookieJar } from "./cookie-jar.ts";
import { method } from "./method.ts";
import { type BodyOptions, requestBody } from "./request-body.ts";
import { type Stage, stageOf } from "./stage.ts";
import { shortened } from "./transcript.ts";

const METHODS = ["get", "post", "put", "patch", "delete", "head", "options"];

/** A simulated visitor stops reading an endless stream after this many chunks, or this long. */
const MAX_STREAM_CHUNKS = 10_000;
const MAX_STREAM_MS = 60_000;

type Sent = Pick<HttpRequest, "method" | "target" | "headers" | "body" | "bytes" | "textProblem" | "parts">;

/** One client of the program over HTTP, with its own address and cookies. */
export class Browser {
  private readonly jar: CookieJar;
  private readonly ip: string;

  constructor(
    private readonly stage: Stage,
    private readonly hostName = "localhost",
  ) {
    this.jar = new CookieJar(stage.host.now);
    this.ip = `192.0.2.${(stage.visitorCount++ % 254) + 1}`;
  }

  async send(sent: Sent, chunks = MAX_STREAM_CHUNKS): Promise<Answer> {
    const hostname = this.hostName.replace(/:\d+$/, "").toLowerCase();
    const target = { hostname, pathname: sent.target.split("?")[0] };
    const all = { host: this.hostName, cookie: this.jar.header(target), ...sent.headers };
    const given = Object.entries(all).filter(([, value]) => value !== undefined);
    const response = await this.stage.app.handle({ ...sent, headers: Object.fromEntries(given), ip: this.ip });
    const head = { status: response.status, headers: headersOf(response) };
    for (const [name, value] of head.headers) if (name === "set-cookie") this.jar.keep(target, value);
    const body = sent.method === "HEAD" ? "" : (response.body ?? "");
    if (typeof body === "string") return { ...head, body };
    if (body.kind === "socket") return { ...head, body: "" };
    const { host } = this.stage;
    const { content, ending } =
      body.kind === "stream"
        ? await this.read(body, chunks)
        : { content: body.kind === "file" ? await contentOfFile(host, body) : body.bytes, ending: undefined };
    return { ...head, ...sentBody(host.decodeText, content, contentTypeOf(head)), ending };
  }

  private async read(stream: StreamBody, most: number): Promise<{ content: string | Bytes; ending?: string }> {
    const { now } = this.stage.host;
    const start = now();
    const chunks: (string | Bytes)[] = [];
    const hasLeft = () => chunks.length >= most || now() - start > MAX_STREAM_MS;
    const end = await stream.run({
      write: (chunk) => void (hasLeft() || chunks.push(chunk)),
      get closed() {
        return hasLeft();
      },
    });
    const ending = hasLeft() ? "(the visitor left)" : end === "cut" ? "(the connection was cut)" : undefined;
    return { content: joined(this.stage.host, chunks), ending };
  }
}

const browsers = new WeakMap<object, Browser>();

/** The browser behind a value that `visitor` gave. */
export const browserOf = (value: ValueMap): Browser | undefined => browsers.get(value);

function answerValue(host: Host, answer: Answer): Value {
  const { status, headers } = answer;
  const byName = new Map<string, string>();
  for (const [name, value] of headers) byName.set(name, byName.has(name) ? `${byName.get(name)}, ${value}` : value);
  const isJson = /^application\/([\w.-]+\+)?json\b/.test(byName.get("content-type") ?? "");
  const { body, json, bytes } = readBody(host, { headers, body: answer.bytes ?? answer.body });
  return { status, headers: mapFrom(byName), body, json: isJson ? json : null, bytes };
}

/** The options of `.get`, `.post` and a visitor's other functions. */
const VISIT_OPTIONS: OptionRules = {
  form: { type: "map" },
  json: { type: "any?" },
  files: { type: "map" },
  body: { type: "str | bytes" },
  headers: { type: "map" },
  take: { type: "int", range: [1, MAX_STREAM_CHUNKS] },
};

export function visitor(ctx: Context, { host }: { host?: string } = {}): Value {
  const stage = stageOf(ctx);
  const name = stage.variableName(ctx);
  const browser = new Browser(stage, host);

  function visit(verb: string, path: string, given: ValueMap | null | undefined): Promise<Value> {
    if (!path.startsWith("/")) fail(`a path opens with "/", and "${path}" does not`);
    const options = readOptions<BodyOptions & { headers?: ValueMap; take?: number }>(given, VISIT_OPTIONS) ?? {};
    const { type, body, parts, shown } = requestBody(options);
    const own = entriesOf(options.headers ?? {}).map(([key, value]) => [
      key.toLowerCase(),
      value === null ? undefined : textOf(value),
    ]);
    const headers = { accept: "text/html,*/*", "content-type": type, ...Object.fromEntries(own) };
    const target = path.split("#")[0].replace(/[^!-~]+/g, encodeURI);
    const chunks = options.take;
    const notes = own.flatMap(([key, value]) => (value === undefined ? [] : `(${key}: ${shortened(value, 60)})`));
    const heading = [name && `${name}:`, verb, (host ?? "") + path, shortened(shown, 200), ...notes];
    return stage.transcript.exchange(heading.filter(Boolean).join(" "), async () => {
      const answer = await browser.send(
        { method: verb, target, headers, parts, ...sentBody(stage.host.decodeText, body, headers["content-type"]) },
        chunks,
      );
      stage.transcript.step("->", describeAnswer(answer));
      return answerValue(stage.host, answer);
    });
  }

  const value = mapFrom(
    METHODS.map((key) => [
      key,
      method(key, ["str", "map"], 1, (_, path: string, given?: ValueMap) => visit(key.toUpperCase(), path, given)),
    ]),
  );
  browsers.set(value, browser);
  return value;
}
