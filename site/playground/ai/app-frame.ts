// Shows the component that a tool gave, through the MCP Apps extension's own host bridge. It is loaded on first use.

import type { CallToolResult } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import type { RoundTrip } from "#clients";
import { make } from "../../dom.ts";
import { framedPage } from "../browser/framed-page.ts";
import { watchForLoops } from "../browser/watchdog.ts";
import type { Connection } from "../connection.ts";
import { refusalOf } from "./mcp-client.ts";

/** The frame only resolves paths against it. */
const ADDRESS = "http://localhost/";
const MAX_HEIGHT = 480;

export interface App {
  readonly connection: Connection;
  /** The frame's document, from `resources/read`. */
  readonly document: string;
  readonly args: object;
  readonly result: object;
  /** Makes one of the component's own calls. */
  callTool(params: Record<string, unknown>): Promise<RoundTrip>;
}

export async function showApp(app: App, show: (frame: HTMLElement) => void): Promise<void> {
  // It is shut in as the Browser pane's page is, since the program may have come from a link.
  const frame = await framedPage(app.document, ADDRESS, app.connection);
  frame.title = "The tool's component";
  frame.className = "app";
  show(frame);
  const view = frame.contentWindow;
  if (!view) return;
  watchForLoops(frame, (problem) => frame.replaceWith(make("p", { class: "problem", role: "status" }, problem)));

  const theme = document.documentElement.dataset.theme === "dark" ? "dark" : "light";
  frame.style.colorScheme = theme;
  const hostInfo = { name: "quillo-playground", version: "1" };
  const bridge = new AppBridge(null, hostInfo, { serverTools: {} }, { hostContext: { theme } });
  bridge.oncalltool = async ({ name, arguments: args }) => {
    const round = await app.callTool({ name, arguments: args });
    const { result, error } = round.response;
    if (result) return result as CallToolResult;
    throw Object.assign(new Error(refusalOf(round)), { code: error?.code });
  };
  bridge.addEventListener("sizechange", ({ height = 0 }) => {
    frame.style.height = `${Math.min(height, MAX_HEIGHT)}px`;
  });
  bridge.addEventListener("initialized", async () => {
    await bridge.sendToolInput({ arguments: { ...app.args } });
    await bridge.sendToolResult(app.result as CallToolResult);
  });
  // The pane takes the frame away when the program's run ends.
  const removal = new MutationObserver(() => {
    if (frame.isConnected) return;
    removal.disconnect();
    void bridge.close();
  });
  removal.observe(frame.closest(".calls") ?? document.body, { childList: true, subtree: true });
  await bridge.connect(new PostMessageTransport(view, view));
}
