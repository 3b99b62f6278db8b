// One use of a tool, a resource or a prompt, from its arguments through its questions to its result.

import { contentText, type JsonSchema, type McpQuestion, type McpResult, type RoundTrip } from "#clients";
import { button, make, withCode } from "../../dom.ts";
import { type Connection, failureText } from "../connection.ts";
import { type Caller, clientFor, refusalOf } from "./mcp-client.ts";
import type { OfferRequest } from "./offers.ts";
import { schemaFields } from "./schema-form.ts";

const json = (value: unknown) => make("pre", {}, JSON.stringify(value, null, 2));

export const exchangeViews = ({ sent, response, answer: { status } }: RoundTrip) => [
  make("p", { class: "note" }, "Sent"),
  json(sent),
  make("p", { class: "note" }, status === null ? "Received" : `Received, with status ${status}`),
  json(response),
];

export const rawMessages = (...views: HTMLElement[]) =>
  make("details", { class: "raw" }, make("summary", { class: "note" }, "Raw messages"), ...views);

/** `confirm` asks with a form whose one field is a box titled "Yes". Gives that field's name. */
function yesNoField({ properties = {} }: JsonSchema): string | null {
  const [first, ...others] = Object.entries(properties);
  return others.length === 0 && first?.[1].type === "boolean" && first[1].title === "Yes" ? first[0] : null;
}

function ask({ message, requestedSchema }: McpQuestion, show: (form: HTMLElement) => void): Promise<object> {
  const yesNo = yesNoField(requestedSchema);
  const { rows, read } = yesNo ? { rows: [], read: () => ({ [yesNo]: true }) } : schemaFields(requestedSchema);
  return new Promise((resolve) => {
    const answer = (reply: object, note: string) => {
      const answered = make("span", { class: "note", tabindex: "-1" }, note);
      actions.replaceChildren(answered);
      fieldset.disabled = true;
      // The button that had the focus is gone, and a keyboard would start again from the top of the page.
      answered.focus();
      resolve(reply);
    };
    const actions = make(
      "div",
      { class: "row" },
      make("button", { class: "button primary" }, yesNo ? "Yes" : "Answer"),
      yesNo !== null && button("No", () => answer({ action: "accept", content: { [yesNo]: false } }, "Answered no")),
      button("Decline", () => answer({ action: "decline" }, "Declined")),
    );
    const fieldset = make("fieldset", { class: "stack" }, make("legend", {}, message), ...rows, actions);
    const form = make("form", { class: "question" }, fieldset);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      answer({ action: "accept", content: read() }, yesNo ? "Answered yes" : "Answered");
    });
    show(form);
    // No has the focus, so that an Enter left over from the last form agrees to nothing.
    const first = form.querySelector<HTMLElement>(yesNo ? "button[type=button]" : "input, select, textarea");
    (first?.closest("div")?.querySelector<HTMLElement>("[type=radio]:checked") ?? first)?.focus();
  });
}

/** What a tool, a resource or a prompt gave. */
function resultText({ content, contents, messages }: McpResult): string {
  const said = messages?.map(({ role, content }) => `${role}: ${contentText(content)}`);
  return (said ?? (content ?? contents ?? []).map(contentText)).join("\n");
}

export async function converse(connection: Connection, caller: Caller, request: OfferRequest, into: HTMLElement) {
  const { heading, method, params, appUri } = request;
  const raw = rawMessages();
  const card = make("article", { class: "call stack" }, make("h3", {}, make("code", {}, heading)), raw);
  into.append(card);
  const show = (view: HTMLElement) => {
    raw.before(view);
    card.scrollIntoView({ block: "nearest" });
  };
  const finish = (text: string) => show(make("pre", { class: "result", role: "status" }, text));
  const fail = (text: string) => show(make("pre", { class: "result problem", role: "status" }, ...withCode(text)));
  const answer = (question: McpQuestion) => ask(question, show);

  try {
    const { client, calledAs } = await clientFor(connection, caller);
    show(make("p", { class: "note caller-name" }, `Called ${calledAs}`));
    const [last, log] = await connection.withLog(
      client.converse(method, params, answer, (round) => raw.append(...exchangeViews(round))),
    );
    const { result } = last.response;
    if (log !== "" && (!result || result.isError)) show(make("p", { class: "note" }, ...withCode(log)));
    if (!result || result.isError) return fail(result ? resultText(result) : refusalOf(last));
    const frame = appUri ? await client.request("resources/read", { uri: appUri }) : null;
    const document = frame?.response.result?.contents?.[0].text;
    if (document) {
      const { showApp } = await import("./app-frame.ts");
      const callTool = (own: Record<string, unknown>) => client.converse("tools/call", own, answer);
      await showApp({ connection, document, args: params.arguments as object, result, callTool }, show);
      show(make("p", { class: "note" }, "What the model gets"));
    }
    finish(resultText(result));
  } catch (thrown) {
    fail(failureText(thrown));
  }
}
