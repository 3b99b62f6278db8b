// Between the Browser pane and the page in its frame. The page is a stranger's code: what it sends can only ever
// reach its own program.

export interface PageRequest {
  readonly url: string;
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly body: Uint8Array | undefined;
}

/** "fetch", "socket" and "pulse" come with a port of their own, on which the answers go back. */
export type FromPage =
  | { readonly type: "fetch"; readonly request: PageRequest }
  | { readonly type: "load"; readonly request: PageRequest; readonly replace?: boolean }
  | { readonly type: "push"; readonly url: string; readonly replace?: boolean }
  | { readonly type: "socket"; readonly url: string }
  | { readonly type: "pulse" }
  | { readonly type: "log"; readonly text: string };

/** Back or Forward, to an address that this page pushed. */
export interface ToPage {
  readonly poppedTo: string;
}

/** The page's answer to a ping, its word that a dialog is about to hold it up, or the place of a loop that it ended. */
export type Pulse = "alive" | "waits for the reader" | { readonly file: string; readonly line: number };

/** A head, then the body's pieces, then null. */
export type FetchAnswer =
  { readonly status: number; readonly headers: [string, string][] } | { readonly failed: string } | Uint8Array | null;

/** True when it opens, null when it closes. */
export type SocketEvent = true | string | null;
