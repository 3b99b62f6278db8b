// One call of a tool, from its arguments through its questions to its result.

import { contentText, type Listed, type McpQuestion, type RoundTrip } from "#clients";
import { button, make, messageOf } from "../../dom.ts";
import type { Connection } from "../connection.ts";
import { type Caller, clientFor, refusalOf } from "./mcp-client.ts";
import { type Schema, schemaFields } from "./schema-form.ts";

const CALLED_AS = { stdio: "as no one", cookie: "as the Browser pane's user", token: "with a token" };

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
function yesNoField({ properties = {} }: Schema): string | null {
  const [first, ...others] = Object.entries(properties);
  return others.length === 0 && first?.[1].type === "boolean" && first[1].title === "Yes" ? first[0] : null;
}

function ask({ message, requestedSchema }: McpQuestion, show: (form: HTMLElement) => void): Promise<object> {
  const yesNo = yesNoField(requestedSchema as Schema);
  const { rows, read } = yesNo
    ? { rows: [], read: () => ({ [yesNo]: true }) }
    : schemaFields(requestedSchema as Schema);
  return new Promise((resolve) => {
    const answer = (reply: object, note: string) => {
      fieldset.disabled = true;
      actions.replaceChildren(make("span", { class: "note" }, note));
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
    form.querySelector<HTMLElement>(yesNo ? "button[type=button]" : "input:checked, input")?.focus();
  });
}

export async function converse(connection: Connection, caller: Caller, tool: Listed, args: object, into: HTMLElement) {
  const { name, _meta } = tool;
  const client = clientFor(connection, caller);
  const raw = rawMessages();
  const heading = make("h3", {}, make("code", {}, `${name}(${JSON.stringify(args).replace(/^\{\}$/, "")})`));
  const card = make("article", { class: "call stack" }, heading, raw);
  card.firstChild?.after(make("p", { class: "note caller-name" }, `Called ${CALLED_AS[caller.by]}`));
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
