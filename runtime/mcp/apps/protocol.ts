// The MCP Apps extension, and what the MCP endpoint and the script in a host's frame agree on within it.

import type { LoaderSettings } from "../../web/components/scripts.ts";

export const APPS_EXTENSION = "io.modelcontextprotocol/ui";
export const APP_MEDIA_TYPE = "text/html;profile=mcp-app";

/** The entry of a tool result's `_meta` that holds a `View`. A host passes `_meta` to the frame, and not to the model. */
export const VIEW_KEY = "quillo/view";

/** What one call of a tool gives its frame to show. */
export interface View {
  readonly markup: string;
  readonly settings: LoaderSettings;
  /** Where the program's pages are served; null if that is not known, as on stdio. */
  readonly address: string | null;
  /** The tools after whose calls live data may be out of date. */
  readonly changing: readonly string[];
}

/**
 * The tool by which a frame calls a server fn. No `fn mcp` can have its name. Its one argument, `arguments`, is a list in
 * the wire encoding, as text because a host would turn `1.0` into `1`. The result's text is `{ ok | err | redirect }`,
 * or else `{ refused }` with the program's reason, or `{ failed }` for a passing trouble.
 */
export const serverFnTool = (name: string): string => `app-${name}`;

/** A server fn may be named `markdown` too. */
export const MARKDOWN_TOOL = "app--markdown";
