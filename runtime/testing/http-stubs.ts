import type { Host } from "../context/host.ts";
import type { IncomingAnswer, OutgoingRequest } from "../context/host-network.ts";
import type { Program } from "../context/program.ts";
import { entriesOf, mapFrom } from "../values/map.ts";
import { textOf } from "../values/print.ts";
import { ErrorValue, type Fn, Html, Response, type Value } from "../values/value.ts";
import { HTML, TEXT } from "../web/answer.ts";
import { statusOf, withStatus } from "../web/responses/responses.ts";
import { jsonIn } from "./answers.ts";
import { jsonText } from "./request-body.ts";
import type { Transcript } from "./transcript.ts";

type Result = IncomingAnswer | { readonly problem: string };

function encode(body: Value): [type: string, text: string] {
  if (body instanceof Html) return [HTML, body.markup];
  return typeof body === "string" || body === null ? [TEXT, body ?? ""] : ["application/json", jsonText(body)];
}

/** A stub's result means what a route's would. */
function answerOf(result: Value): IncomingAnswer {
  const { status, headers, body } = result instanceof Response ? result : withStatus(statusOf(result), result);
  const [type, text] = encode(body);
  const all = new Map([["content-type", type]]);
  for (const [name, value] of entriesOf(headers)) all.set(name, textOf(value));
  const cookie = all.get("set-cookie");
  return { status, headers: [...all], cookies: cookie === undefined ? [] : [cookie], body: text };
}

/** What answers the program's `http.*` calls, since nothing may reach a network. */
export class HttpStubs {
  private readonly stubs = new Map<string, Fn>();

  constructor(
    private readonly stage: { readonly transcript: Transcript; readonly host: Host; readonly program: Program },
  ) {}

  add(prefix: string, answer: Fn): void {
    this.stubs.set(prefix, answer);
  }

  async send(request: OutgoingRequest): Promise<Result> {
    const { transcript, host } = this.stage;
    const [prefix] = [...this.stubs.keys()]
      .filter((key) => request.url.startsWith(key))
      .sort((a, b) => b.length - a.length);
    const stub = this.stubs.get(prefix);
    if (!stub) return { problem: "there is no network here, and no `stub_http` answers it" };
    let cancel = () => {};
    const late = new Promise<Result>((resolve) => {
      cancel = host.setTimer(request.timeoutMs, () => resolve({ problem: "timed out" }));
    });
    const result = await Promise.race([this.answer(stub, request), late]).finally(cancel);
    transcript.step("http:", [
      `${request.method} ${request.url} -> ${"problem" in result ? result.problem : result.status}`,
    ]);
    return result;
  }

  private async answer(stub: Fn, { method, url, headers, body }: OutgoingRequest): Promise<Result> {
    const request = { method, url, headers: mapFrom(headers), body: body ?? "", json: jsonIn(body ?? "") };
    const result = await stub(this.stage.program.newContext(), request);
    return result instanceof ErrorValue ? { problem: textOf(result.payload) } : answerOf(result);
  }
}
