import type { Listed } from "#clients";
import { make, messageOf } from "../../dom.ts";
import type { Connection } from "../connection.ts";
import { converse, exchangeViews, rawMessages } from "./conversation.ts";
import { type Caller, clientFor, refusalOf } from "./mcp-client.ts";
import { type Schema, schemaFields } from "./schema-form.ts";

const HOW_TO_GET_IN = {
  cookie: "Sign in in the Browser pane first.",
  token: "Make a token in the Browser pane, or paste one above.",
  stdio: "",
};

export class AiPane {
  private readonly callerList = make(
    "select",
    { class: "input caller" },
    make("option", { value: "stdio" }, "No one (stdio)"),
    make("option", { value: "token" }, "A token"),
    make("option", { value: "cookie" }, "The Browser pane's cookie"),
  );
  private readonly tokenInput = make("input", {
    class: "input token",
    "aria-label": "Token",
    placeholder: "qmcp_…",
    autocomplete: "off",
    spellcheck: "false",
    hidden: true,
  });
  private readonly tools = make("div", { class: "tools" });
  private readonly calls = make("div", { class: "calls stack" });
  readonly element = make(
    "div",
    { class: "ai-pane" },
    make("div", { class: "row" }, make("label", { class: "note row" }, "Call as", this.callerList), this.tokenInput),
    this.tools,
    this.calls,
  );
  private connection: Connection | null = null;
  /** The list as last drawn. While it is the same, what the reader has typed into its forms is kept. */
  private drawn = "";
  private listings = 0;

  constructor() {
    this.callerList.addEventListener("change", () => void this.refresh());
    this.tokenInput.addEventListener("input", () => void this.refresh());
  }

  private get caller(): Caller {
    const by = this.callerList.value as Caller["by"];
    return by === "token" ? { by, token: this.tokenInput.value.trim() } : { by };
  }

  open(connection: Connection) {
    this.connection = connection;
    this.clearCalls();
    // The last run's tokens went with its database.
    this.tokenInput.value = "";
    if (this.caller.by === "token") this.callerList.value = "stdio";
  }

  clearCalls() {
    this.calls.replaceChildren();
  }

  close(reason: string) {
    this.connection = null;
    this.listings++;
    for (const question of this.calls.querySelectorAll("fieldset")) question.disabled = true;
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
    this.tools.replaceChildren(make("p", { class: "blank" }, text), ...more);
  }

  async refresh() {
    const { caller, connection } = this;
    this.tokenInput.hidden = caller.by !== "token";
    if (!connection) return;
    const listing = ++this.listings;
    const client = clientFor(connection, caller);
    try {
      const discovered = await client.request("server/discover");
      const listed = await client.request("tools/list");
      if (listing !== this.listings) return;
      const raw = rawMessages(...[discovered, listed].flatMap(exchangeViews));
      // A component's server fns are for it alone to call.
      const tools = listed.response.result?.tools?.filter(
        ({ _meta }) => _meta?.ui?.visibility?.includes("model") ?? true,
      );
      if (listed.answer.status === 404 || tools?.length === 0)
        this.say("No tools are on offer. A function written with fn mcp is one.");
      else if (!tools)
        this.say(`${refusalOf(listed)}\n${listed.answer.status === 401 ? HOW_TO_GET_IN[caller.by] : ""}`, raw);
      else this.draw(tools, discovered.response.result?.instructions ?? "", raw);
    } catch (thrown) {
      if (listing === this.listings) this.say(messageOf(thrown));
    }
  }

  private draw(tools: Listed[], instructions: string, raw: HTMLElement) {
    const summary = make("summary", { class: "note" }, "What the model is told");
    const notes = make("div", {}, make("details", { class: "raw" }, summary, make("pre", {}, instructions)), raw);
    if (this.drawn === JSON.stringify(tools)) this.tools.lastElementChild?.replaceWith(notes);
    else this.tools.replaceChildren(...tools.map((tool, index) => this.toolView(tool, index === 0)), notes);
    this.drawn = JSON.stringify(tools);
  }

  private toolView(tool: Listed, open: boolean): HTMLElement {
    const { name, description = "", inputSchema, annotations } = tool;
    const { rows, read } = schemaFields(inputSchema as Schema);
    const call = make("div", {}, make("button", { class: "button tinted" }, `Call ${name}`));
    const form = make("form", { class: "stack" }, ...rows, call);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.connection) void converse(this.connection, this.caller, tool, read(), this.calls);
    });
    const hint = annotations?.readOnlyHint === true && make("span", { class: "note" }, " read-only");
    const summary = make("summary", {}, make("code", {}, name), hint, make("span", { class: "about" }, description));
    return make("details", { class: "tool", name: "tool", open }, summary, form);
  }
}
