// A question as an `elicitation/create` request, and the client's response as an answer.

import type { Choice, Question } from "../../context/tool-call.ts";
import { parseJson } from "../../values/json-parse.ts";
import type { Value } from "../../values/value.ts";
import { jsonOf, member } from "../json-rpc.ts";
import { type Revision, supports } from "../revisions.ts";
import { formSchema } from "./form-fields.ts";
import { type Asking, Ended } from "./halts.ts";

/** A modern client carries every answer so far in each request's state. */
const MAX_FORM_LENGTH = 64 * 1024;

/** A bool for `confirm`, a key for `about`, the JSON of the fields for `ask_for`, and null if the person declined. */
type Answer = boolean | string | { readonly json: string } | null;

/** An answer, and the fingerprint of the question that it was given to. */
export type Answered = readonly [fingerprint: string, answer: Answer];

export const answerValue = (answer: Answer): Value =>
  typeof answer === "object" && answer !== null ? (parseJson(answer.json) as Value) : answer;

/** What has to be remembered of a question while the person thinks. */
export interface Awaited {
  readonly fingerprint: string;
  /** The keys of an `about`; null for other questions. */
  readonly offered: readonly string[] | null;
  /** Set for `ask_for`: the name of its record type, in snake case. */
  readonly form?: string;
}

export const awaited = ({ question, fingerprint }: Asking): Awaited => ({
  fingerprint,
  offered: question.kind === "about" ? question.choices.map(([key]) => key) : null,
  form: question.kind === "ask_for" ? question.type.name.replace(/\B(?=[A-Z])/g, "_").toLowerCase() : undefined,
});

/** The method and params of the request that shows a question as a form. */
export function elicitation(question: Question, revision: Revision): object {
  const isRich = supports(revision, "richForms");
  const params = {
    mode: isRich ? "form" : undefined,
    message: question.text,
    requestedSchema: schemaOf(question, isRich),
  };
  return { method: "elicitation/create", params };
}

function schemaOf(question: Question, isRich: boolean): object {
  if (question.kind === "ask_for") return formSchema(question.type, isRich);
  const properties =
    question.kind === "confirm"
      ? { ok: { type: "boolean", title: "Yes", default: false } }
      : { choice: { type: "string", title: "Choose one", ...choiceField(question, isRich) } };
  return { type: "object", properties, required: Object.keys(properties) };
}

function choiceField({ choices, fallback }: Choice, isRich: boolean): object {
  if (!isRich) return { enum: choices.map(([key]) => key), enumNames: choices.map(([, title]) => title) };
  return { oneOf: choices.map(([key, title]) => ({ const: key, title })), default: fallback ?? undefined };
}

/** What the client sent back for a form. Null if that is no answer at all. */
export function readAnswer({ fingerprint, offered, form }: Awaited, response: Value): Answered | Ended | null {
  const action = member(response, "action");
  if (action === "decline" || action === "cancel") return [fingerprint, null];
  if (action !== "accept") return null;
  const content = member(response, "content");
  if (form !== undefined) {
    const json = jsonOf(content);
    if (json.length <= MAX_FORM_LENGTH) return [fingerprint, { json }];
    return new Ended(`the answer is over ${MAX_FORM_LENGTH} characters, so nothing was done`);
  }
  // Some clients accept with an empty form, which is no yes.
  if (offered === null) return [fingerprint, member(content, "ok") === true];
  const choice = member(content, "choice");
  if (typeof choice === "string" && offered.includes(choice)) return [fingerprint, choice];
  return new Ended(`the answer is not one of the choices (${offered.join(", ")}), so nothing was done`);
}
