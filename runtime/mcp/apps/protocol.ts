// Names from the MCP Apps extension, and the data that the MCP endpoint exchanges with the script in a client's frame.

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
 * The name of the tool through which a frame calls a server fn. No `fn mcp` can have such a name. Its one argument,
 * `arguments`, is a list in the wire encoding, sent as text because a client would turn `1.0` into `1`. The result's
 * text is `{ ok | err | redirect }`, or `{ refused }` with the program's reason, or `{ failed }` for a temporary fault.
 */
export const serverFnTool = (name: string): string => `app-${name}`;

/** The hidden tool that renders Markdown. Its two hyphens keep it apart from that of a server fn named `markdown`. */
export const MARKDOWN_TOOL = "app--markdown";
