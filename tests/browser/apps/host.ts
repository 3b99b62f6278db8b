// An AI client in a page, made of the official MCP client and the MCP Apps extension's own host bridge.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import {
  AppBridge,
  getToolUiResourceUri,
  isToolVisibilityAppOnly,
  PostMessageTransport,
  RESOURCE_MIME_TYPE,
} from "@modelcontextprotocol/ext-apps/app-bridge";

/** What the extension lets a frame do that has declared no domains. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

export interface Shown {
  /** The tools that the model is told of. */
  readonly forModel: string[];
  readonly opened: string[];
  readonly bridge: AppBridge;
}

async function showTool(name: string, token: string, isModern: boolean): Promise<Shown> {
  const info = { name: "host", version: "1" };
  const client = new Client(info, {
    capabilities: { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [RESOURCE_MIME_TYPE] } } },
    ...(isModern && { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/_quillo/mcp", location.href), { requestInit }));
  const { tools } = await client.listTools();
  const uri = getToolUiResourceUri(tools.find((tool) => tool.name === name) ?? {}) as string;
  const [{ text }] = (await client.readResource({ uri })).contents as { text: string }[];

  const frame = document.body.appendChild(document.createElement("iframe"));
  // Hosts differ in whether they allow forms, so the two kinds of client here do too.
  frame.sandbox.value = isModern ? "allow-scripts" : "allow-scripts allow-forms";
  const bridge = new AppBridge(client, info, { serverTools: {}, openLinks: {} }, { hostContext: { theme: "light" } });
  const opened: string[] = [];
  bridge.onopenlink = async ({ url }) => ({ isError: !opened.push(url) });
  bridge.addEventListener("sizechange", ({ height }) => frame.setAttribute("height", `${height}`));
  bridge.addEventListener("initialized", async () => {
    await bridge.sendToolInput({ arguments: {} });
    await bridge.sendToolResult(await client.callTool({ name, arguments: {} }));
  });
  const view = frame.contentWindow as Window;
  await bridge.connect(new PostMessageTransport(view, view));
  frame.srcdoc = text.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
  return { forModel: tools.filter((tool) => !isToolVisibilityAppOnly(tool)).map(({ name }) => name), opened, bridge };
}

declare global {
  var shown: Shown;
  var show: (...args: Parameters<typeof showTool>) => Promise<void>;
}

globalThis.show = async (...args) => {
  globalThis.shown = await showTool(...args);
};
