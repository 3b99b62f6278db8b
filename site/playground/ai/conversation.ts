// One call of a tool, from its arguments through its questions to its result.

import { contentText, type Listed, type McpQuestion, type RoundTrip } from "#clients";
import { button, make, messageOf } from "../../dom.ts";
import type { Connection } from "../connection.ts";
import { type Caller, clientFor, refusalOf } from "./mcp-client.ts";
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

export async function converse(connection: Connection, caller: Caller, tool: Listed, args: object, into: HTMLElement) {
  const { name, _meta } = tool;
  const client = clientFor(connection, caller);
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

  const callTool = (params: Record<string, unknown>, onRound?: (round: RoundTrip) => void) =>
    client.converse("tools/call", params, (question) => ask(question, show), onRound);

  try {
    const last = await callTool({ name, arguments: args }, (round) => raw.append(...exchangeViews(round)));
    const { result } = last.response;
    const uri = result && !result.isError && _meta?.ui?.resourceUri;
    const document = uri && (await client.request("resources/read", { uri })).response.result?.contents?.[0].text;
    if (document) {
      const { showApp } = await import("./app-frame.ts");
      await showApp({ connection, document, args, result, callTool }, show);
      show(make("p", { class: "note" }, "What the model gets"));
    }
    if (result?.content) finish(result.content.map(contentText).join("\n"), result.isError);
    else finish(refusalOf(last), true);
  } catch (thrown) {
    finish(messageOf(thrown), true);
  }
}
