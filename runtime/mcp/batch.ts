import { type Steps, wait } from "../context/waiting.ts";
import type { Eventually, Value } from "../values/value.ts";
import { INVALID_REQUEST, malformed } from "./json-rpc.ts";
import { BATCH_REVISION, type Revision } from "./revisions.ts";

const MAX_BATCH = 100;

/** Answers a batch's messages in order. Null if none of them needs an answer. */
export function* serveBatch(
  revision: Revision | null,
  messages: readonly Value[],
  answer: (message: Value) => Eventually<string | null>,
): Steps<string | null> {
  if (revision !== BATCH_REVISION) throw malformed(INVALID_REQUEST, `only revision ${BATCH_REVISION} has batches`);
  if (messages.length === 0 || messages.length > MAX_BATCH) {
    throw malformed(INVALID_REQUEST, `a batch holds 1 to ${MAX_BATCH} messages`);
  }
  const responses: string[] = [];
  for (const message of messages) {
    const response = yield* wait(answer(message));
    if (response !== null) responses.push(response);
  }
  return responses.length > 0 ? `[${responses}]` : null;
}
