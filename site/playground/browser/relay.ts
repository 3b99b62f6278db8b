// Carries a framed page's requests and sockets to the program, until the page leaves them or is itself left.

import { messageOf } from "../../dom.ts";
import type { Connection } from "../connection.ts";
import type { FetchAnswer, PageRequest, SocketEvent } from "./messages.ts";

interface Line {
  readonly connection: Connection;
  readonly port: MessagePort;
  readonly pageGone: AbortSignal;
}

export async function relayFetch({ connection, port, pageGone }: Line, request: PageRequest) {
  const send = (answer: FetchAnswer) => port.postMessage(answer);
  const left = new AbortController();
  port.onmessage = () => left.abort();
  try {
    const { status, headers, body } = await connection.fetch(request);
    send({ status, headers });
    await body.pipeTo(new WritableStream({ write: send }), { signal: AbortSignal.any([left.signal, pageGone]) });
    send(null);
  } catch (thrown) {
    send({ failed: messageOf(thrown) });
  }
}

export async function relaySocket({ connection, port, pageGone }: Line, url: string) {
  const send = (event: SocketEvent) => port.postMessage(event);
  const socket = await connection.openSocket(url).catch(() => null);
  if (!socket) return send(null);
  const left = new AbortController();
  port.onmessage = ({ data }) =>
    typeof data === "string" ? connection.engine.sendSocket(socket.id, data) : left.abort();
  send(true);
  await socket.messages
    .pipeTo(new WritableStream({ write: send }), { signal: AbortSignal.any([left.signal, pageGone]) })
    .catch(() => {});
  send(null);
}
