import { make, withCode } from "../../dom.ts";
import { type Connection, failureText, ORIGIN } from "../connection.ts";
import { converse, exchangeViews, rawMessages } from "./conversation.ts";
import { type Caller, clientFor, refusalOf } from "./mcp-client.ts";
import { listOffers, type Offer } from "./offers.ts";
import { schemaFields } from "./schema-form.ts";

const HOW_TO_GET_A_TOKEN = "Make a token in the Browser pane, or paste one above.";

export class AiPane {
  private readonly callerList = make(
    "select",
    { class: "input caller" },
    make("option", { value: "cookie" }, "The Browser pane's user"),
    make("option", { value: "token" }, "A token"),
    make("option", { value: "stdio" }, "No one (stdio)"),
  );
  private readonly tokenInput = make("input", {
    class: "input token",
    "aria-label": "Token",
    placeholder: "qmcp_…",
    autocomplete: "off",
    spellcheck: "false",
    hidden: true,
  });
  private readonly callerName = make("p", { class: "note calling-as" });
  private readonly tools = make("div", { class: "tools" });
  private readonly calls = make("div", { class: "calls stack" });
  readonly element = make(
    "div",
    { class: "ai-pane" },
    make("div", { class: "row" }, make("label", { class: "note row" }, "Call as", this.callerList), this.tokenInput),
    this.callerName,
    this.tools,
    this.calls,
  );
  private connection: Connection | null = null;
  /** The list as last drawn. While it is the same, what the reader has typed into its forms is kept. */
  private drawn = "";
  private listings = 0;
  private origin = ORIGIN;

  constructor() {
    this.callerList.addEventListener("change", () => void this.refresh());
    this.tokenInput.addEventListener("input", () => void this.refresh());
  }

  private get caller(): Caller {
    const by = this.callerList.value as Caller["by"];
    const { origin } = this;
    return by === "token" ? { by, origin, token: this.tokenInput.value.trim() } : { by, origin };
  }

  open(connection: Connection) {
    this.connection = connection;
  }

  /** Forgets the calls and the token, which went with the data that is gone. */
  reset() {
    this.calls.replaceChildren();
    this.tokenInput.value = "";
    this.tokenInput.hidden = true;
    this.callerList.value = "cookie";
  }

  /** Calls go to the host of the Browser pane's page, so that they reach the same tenant. */
  follow(url: string) {
    this.origin = new URL(url).origin;
  }

  close(reason: string) {
    this.connection = null;
    this.listings++;
    for (const question of this.calls.querySelectorAll("fieldset")) question.disabled = true;
    for (const app of this.calls.querySelectorAll("iframe"))
      app.replaceWith(make("p", { class: "note" }, "The tool's component ended with its run."));
    this.say(reason);
  }

  /** Spares the reader the copying, when the Browser pane shows a token. */
  lookForToken(text: string) {
    const token = /qmcp_[\w-]{43}/.exec(text)?.[0];
    if (!token) return;
    this.tokenInput.value = token;
    this.callerList.value = "token";
  }

  private say(text: string, ...more: HTMLElement[]) {
    this.drawn = "";
    this.callerName.textContent = "";
    this.tools.replaceChildren(make("p", { class: "blank" }, ...withCode(text)), ...more);
  }

  async refresh() {
    const { caller, connection } = this;
    this.tokenInput.hidden = caller.by !== "token";
    if (!connection) return;
    const listing = ++this.listings;
    try {
      const { client, calledAs } = await clientFor(connection, caller);
      const { offers, rounds } = await listOffers(client);
      if (listing !== this.listings) return;
      const raw = rawMessages(...rounds.flatMap(exchangeViews));
      const refused = rounds.find(({ response, answer }) => !response.result && answer.status !== 404);
      if (refused) this.say(`${refusalOf(refused)}\n${refused.answer.status === 401 ? HOW_TO_GET_A_TOKEN : ""}`, raw);
      else if (offers.length === 0) this.say("No tools are on offer. A function written with `fn mcp` is one.");
      else this.draw(offers, rounds[0].response.result?.instructions ?? "", raw);
      this.callerName.textContent = offers.length > 0 ? `Calls are made ${calledAs}.` : "";
    } catch (thrown) {
      if (listing === this.listings) this.say(failureText(thrown));
    }
  }

  private draw(offers: Offer[], instructions: string, raw: HTMLElement) {
    const summary = make("summary", { class: "note" }, "What the model is told");
    const notes = make("div", {}, make("details", { class: "raw" }, summary, make("pre", {}, instructions)), raw);
    if (this.drawn === JSON.stringify(offers)) this.tools.lastElementChild?.replaceWith(notes);
    else this.tools.replaceChildren(...offers.map((offer, index) => this.offerView(offer, index === 0)), notes);
    this.drawn = JSON.stringify(offers);
  }

  private offerView({ listed, note, action, schema, request }: Offer, open: boolean): HTMLElement {
    const { rows, read } = schemaFields(schema);
    const send = make("div", {}, make("button", { class: "button tinted" }, action));
    const form = make("form", { class: "stack" }, ...rows, send);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.connection) void converse(this.connection, this.caller, request(read()), this.calls);
    });
    const summary = make(
      "summary",
      {},
      make("code", {}, listed.name),
      note !== "" && make("span", { class: "note" }, ` ${note}`),
      make("span", { class: "about" }, ...withCode(listed.description ?? "")),
    );
    return make("details", { class: "tool", name: "tool", open }, summary, form);
  }
}
