import { type Message, messagesOf } from "../../web/client/stream-messages.ts";

async function* chunksOf({ body }: Response, onChunk?: () => void): AsyncGenerator<string> {
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream("utf-8", { fatal: true })).getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    onChunk?.();
    yield chunk.value;
  }
}

/** `onChunk` hears of all that arrives, even a comment that only keeps the connection open. */
export const messagesIn = (response: Response, onChunk?: () => void): AsyncGenerator<Message> =>
  messagesOf(chunksOf(response, onChunk), response.headers.get("content-type") ?? "");
