// What the server and a page's script agree on.

export const RPC_PATH = "/_quillo/rpc/";
export const MARKDOWN_PATH = "/_quillo/markdown";

/**
 * A WebSocket. The page sends `{ id, name, args, spacing, ticket?, digest? }` to follow a loader and `{ id }` to stop.
 * The server sends `{ id, digest, ok | err }`, `{ id, failed }`, or `{ id }` when the page's value is still right.
 */
export const LIVE_PATH = "/_quillo/live";

/** A header on a server fn's answer that set a cookie, which a script cannot otherwise see. */
export const COOKIES_CHANGED = "x-quillo-cookies";

/** As on Node. A browser whose stack gives out sooner fails in the same way. */
export const BROWSER_CALL_DEPTH = 10_000;
