// One call of a tool, from its arguments through its questions to its result.

import { button, make, messageOf } from "../../dom.ts";
import { type Exchange, type McpClient, type Question, refusalOf } from "./mcp-client.ts";
import { schemaFields } from "./schema-form.ts";

const json = (value: unknown) => make("pre", {}, JSON.stringify(value, null, 2));

export const exchangeViews = ({ sent, received, status }: Exchange) => [
  make("p", { class: "note" }, "Sent"),
  json(sent),
  make("p", { class: "note" }, status === null ? "Received" : `Received, with status ${status}`),
  json(received),
];

export const rawMessages = (...views: HTMLElement[]) =>
  make("details", { class: "raw" }, make("summary", { class: "note" }, "Raw messages"), ...views);

function ask({ message, requestedSchema }: Question, show: (form: HTMLElement) => void): Promise<object> {
  const { rows, read } = schemaFields(requestedSchema);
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
    for (let answered = {}; ; ) {
      const exchange = await client.send("tools/call", { name, arguments: args, ...answered });
      raw.append(...exchangeViews(exchange));
      const { result } = exchange.received;
      if (!result) return finish(refusalOf(exchange), true);
      if (result.content) return finish(result.content.map(({ text }) => text).join("\n"), result.isError);
      const inputResponses: Record<string, object> = {};
      for (const [key, { params }] of Object.entries(result.inputRequests ?? {})) {
        inputResponses[key] = await ask(params, show);
      }
      answered = { requestState: result.requestState, inputResponses };
    }
  } catch (thrown) {
    finish(messageOf(thrown), true);
  }
}
