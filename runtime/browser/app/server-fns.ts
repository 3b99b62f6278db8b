// Calls of server fns as calls of tools. See mcp/apps/protocol.ts.

import { type HostError, request } from "./host.ts";

export interface ToolResult {
  readonly content?: readonly { readonly text?: string }[];
  readonly _meta?: Readonly<Record<string, unknown>>;
}

/**
 * `outcome` is the JSON that a page would get. `refused` is permanent, as when a guard says no. `failed` may be
 * temporary.
 */
export type Answer = { readonly outcome?: string; readonly refused?: string; readonly failed?: string };

const INVALID_PARAMS = -32602;

export const textOf = ({ content = [] }: ToolResult): string => content.flatMap(({ text }) => text ?? []).join("\n");

export async function callTool(name: string, args: string): Promise<Answer> {
  try {
    const text = textOf(await request<ToolResult>("tools/call", { name, arguments: { arguments: args } }));
    if (/^\{"(ok|err|redirect)":/.test(text)) return { outcome: text };
    // Any other text is a message from the AI client, or says that the call limit was reached.
    return /^\{"(refused|failed)":/.test(text) ? JSON.parse(text) : { failed: text };
  } catch (thrown) {
    const { code, message } = thrown as HostError;
    return code === INVALID_PARAMS ? { refused: message } : { failed: message };
  }
}
