// What runs in an AI client's frame, in place of a page's loader: it greets the host, shows the tool's result, and
// gives the components a transport that goes through the host.

import type { McpUiHostContext, McpUiInitializeRequest, McpUiInitializeResult } from "@modelcontextprotocol/ext-apps";
import { MARKDOWN_TOOL, serverFnTool, VIEW_KEY, type View } from "../../mcp/apps/protocol.ts";
import { MARKDOWN_PATH, RPC_PATH } from "../../web/components/protocol.ts";
import type { Scripts } from "../loader.ts";
import type { Transport } from "../transport.ts";
import { submitInFrame } from "./forms.ts";
import { listen, notify, request } from "./host.ts";
import { pollingSocket, pollWhileVisible, refreshLiveData, stopPolling } from "./polling.ts";
import { callTool, type ToolResult, textOf } from "./server-fns.ts";

const GREETING: McpUiInitializeRequest["params"] = {
  protocolVersion: "2026-01-26",
  appInfo: { name: "quillo", version: "1" },
  appCapabilities: {},
};

/** Components resolve paths against some address, even when the program has none. */
const NOWHERE = "https://quillo.invalid";

let isShowingView = false;

function transportFor({ address, settings, changing }: View): Omit<Transport, "script"> {
  let current = `${address ?? NOWHERE + settings.base}/`;
  return {
    address: () => current,
    push(url) {
      current = new URL(url, current).href;
    },
    go(url) {
      const { href, origin } = new URL(url, current);
      const warn = () => console.warn(`quillo: the client did not open ${url}`);
      if (origin === NOWHERE) warn();
      else request("ui/open-link", { url: href }).catch(warn);
    },
    async post(path, _headers, body) {
      const name = decodeURIComponent(path.slice(RPC_PATH.length));
      const tool = path === MARKDOWN_PATH ? MARKDOWN_TOOL : serverFnTool(name);
      const { outcome, refused, failed } = await callTool(tool, body);
      if (changing.includes(tool)) refreshLiveData();
      if (outcome) return new Response(outcome);
      return Response.json({ error: refused ?? failed }, { status: refused ? 403 : 503 });
    },
    openSocket: pollingSocket,
  };
}

/** A frame that followed a link would leave the conversation. This runs after the components' handlers. */
function openLinksInHost({ go }: Pick<Transport, "go">): void {
  addEventListener("click", (event) => {
    const href = (event.target as Element).closest("a[href]")?.getAttribute("href");
    if (event.defaultPrevented || typeof href !== "string") return;
    event.preventDefault();
    if (href.startsWith("#")) document.getElementById(href.slice(1))?.scrollIntoView();
    else go(href);
  });
}

function showText(text: string): void {
  if (isShowingView) return;
  const paragraph = Object.assign(document.createElement("p"), { textContent: text });
  paragraph.style.cssText = "margin:0;white-space:pre-wrap";
  document.body.replaceChildren(paragraph);
}

async function showResult(result: ToolResult): Promise<void> {
  const view = result._meta?.[VIEW_KEY] as View | undefined;
  // A result that the host sends again must not undo what the person has done since.
  if (!view || isShowingView) return showText(textOf(result));
  isShowingView = true;
  const transport = transportFor(view);
  globalThis.quilloTransport = transport;
  openLinksInHost(transport);
  submitInFrame();
  if (view.address) document.head.append(Object.assign(document.createElement("base"), { href: transport.address() }));
  const container = document.createElement("div");
  document.body.replaceChildren(container);
  container.append(document.createRange().createContextualFragment(view.markup));
  const { quilloBundle, quilloRuntime } = globalThis as unknown as Scripts;
  await quilloBundle(quilloRuntime, view.settings);
}

function matchHost({ theme, styles, locale }: McpUiHostContext): void {
  const root = document.documentElement;
  if (theme) root.style.colorScheme = root.dataset.theme = theme;
  if (locale) root.lang = locale;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) root.style.setProperty(name, value ?? null);
  const fonts = styles?.css?.fonts;
  if (fonts) document.head.append(Object.assign(document.createElement("style"), { textContent: fonts }));
}

export async function startFrame(): Promise<void> {
  if (document.readyState === "loading") await new Promise((parsed) => addEventListener("DOMContentLoaded", parsed));
  listen({
    "ui/notifications/tool-result": showResult,
    "ui/notifications/tool-cancelled": () => showText("The call was cancelled."),
    "ui/notifications/host-context-changed": matchHost,
    "ui/resource-teardown": stopPolling,
    ping() {},
  });
  matchHost((await request<McpUiInitializeResult>("ui/initialize", GREETING)).hostContext ?? {});
  notify("ui/notifications/initialized");
  pollWhileVisible();
  const { body } = document;
  const reportSize = () =>
    notify("ui/notifications/size-changed", { height: Math.ceil(body.getBoundingClientRect().height) });
  new ResizeObserver(reportSize).observe(body);
}
