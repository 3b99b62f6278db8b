import type { Choice, Question } from "../../context/tool-call.ts";
import type { Value } from "../../values/value.ts";
import type { Revision } from "../client.ts";
import { member } from "../json-rpc.ts";
import { type Asking, Ended } from "./halts.ts";
import type { Answered } from "./round.ts";

/** What has to be remembered of a question while the person thinks. */
export interface Awaited {
  readonly fingerprint: string;
  /** The keys of an `about`; null for a `confirm`. */
  readonly offered: readonly string[] | null;
}

export const awaited = ({ question, fingerprint }: Asking): Awaited => ({
  fingerprint,
  offered: question.kind === "about" ? question.choices.map(([key]) => key) : null,
});

/** The method and params of the request that shows a question as a form. */
export function elicitation(question: Question, revision: Revision): object {
  const properties =
    question.kind === "confirm"
      ? { ok: { type: "boolean", title: "Yes", default: false } }
      : { choice: { type: "string", title: "Choose one", ...choiceField(question, revision) } };
  return {
    method: "elicitation/create",
    params: {
      ...(revision !== "2025-06-18" && { mode: "form" }),
      message: question.text,
      requestedSchema: { type: "object", properties, required: Object.keys(properties) },
    },
  };
}

function choiceField({ choices, fallback }: Choice, revision: Revision): object {
  if (revision === "2025-06-18") {
    return { enum: choices.map(([key]) => key), enumNames: choices.map(([, title]) => title) };
  }
  return { oneOf: choices.map(([key, title]) => ({ const: key, title })), default: fallback ?? undefined };
}

/** What the client sent back for a form. Null if that is no answer at all. */
export function readAnswer({ fingerprint, offered }: Awaited, response: Value): Answered | Ended | null {
  const action = member(response, "action");
  if (action === "decline" || action === "cancel") return [fingerprint, null];
  if (action !== "accept") return null;
  const content = member(response, "content");
  // Some clients accept with an empty form, which is no yes.
  if (offered === null) return [fingerprint, member(content, "ok") === true];
  const choice = member(content, "choice");
  if (typeof choice === "string" && offered.includes(choice)) return [fingerprint, choice];
  return new Ended(`the answer is not one of the choices (${offered.join(", ")}), so nothing was done`);
}
