// One call of a tool, from its arguments through its questions to its result.

import { contentText, type McpClient, type McpQuestion, type RoundTrip } from "#clients";
import { button, make, messageOf } from "../../dom.ts";
import { refusalOf } from "./mcp-client.ts";
import { type Schema, schemaFields } from "./schema-form.ts";

const json = (value: unknown) => make("pre", {}, JSON.stringify(value, null, 2));

export const exchangeViews = ({ sent, response, answer: { status } }: RoundTrip) => [
  make("p", { class: "note" }, "Sent"),
  json(sent),
  make("p", { class: "note" }, status === null ? "Received" : `Received, with status ${status}`),
  json(response),
];

export const rawMessages = (...views: HTMLElement[]) =>
  make("details", { class: "raw" }, make("summary", { class: "note" }, "Raw messages"), ...views);

function ask({ message, requestedSchema }: McpQuestion, show: (form: HTMLElement) => void): Promise<object> {
  const { rows, read } = schemaFields(requestedSchema as Schema);
  return new Promise((resolve) => {
    const answer = (action: "accept" | "decline") => {
      fieldset.disabled = true;
      actions.replaceChildren(make("span", { class: "note" }, action === "accept" ? "Answered" : "Declined"));
      resolve(action === "accept" ? { action, content: read() } : { action });
    };
    const send = make("button", { class: "button primary" }, "Answer");
    const actions = make(
      "div",
      { class: "row" },
      send,
      button("Decline", () => answer("decline")),
    );
    const fieldset = make("fieldset", { class: "stack" }, make("legend", {}, message), ...rows, actions);
    const form = make("form", { class: "question" }, fieldset);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      answer("accept");
    });
    show(form);
    form.querySelector<HTMLElement>("input:checked, input")?.focus();
  });
}

export async function converse(client: McpClient, name: string, args: object, into: HTMLElement) {
  const raw = rawMessages();
  const heading = make("h3", {}, make("code", {}, `${name}(${JSON.stringify(args).replace(/^\{\}$/, "")})`));
  const card = make("article", { class: "call stack" }, heading, raw);
  into.append(card);
  const show = (view: HTMLElement) => {
    raw.before(view);
    card.scrollIntoView({ block: "nearest" });
  };
  const finish = (text: string, isError?: boolean) =>
    show(make("pre", { class: isError ? "result problem" : "result", role: "status" }, text));

  try {
    const last = await client.converse(
      "tools/call",
      { name, arguments: args },
      (question) => ask(question, show),
      (round) => raw.append(...exchangeViews(round)),
    );
    const { result } = last.response;
    if (result?.content) finish(result.content.map(contentText).join("\n"), result.isError);
    else finish(refusalOf(last), true);
  } catch (thrown) {
    finish(messageOf(thrown), true);
  }
}
