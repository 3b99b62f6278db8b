// What the server and a page's script agree on.

export const RPC_PATH = "/_quillo/rpc/";
export const MARKDOWN_PATH = "/_quillo/markdown";

/**
 * A WebSocket. The page sends `{ id, name, args, spacing, owner, page, ticket?, digest? }` to follow a loader and
 * `{ id }` to stop. The server sends `{ id, digest, ok | err }`, or `{ id }` when the page's value is still right. If
 * the loader gave no value, it sends `{ id, failed }` for a temporary fault, `{ id, refused }`, `{ id, redirect }`, or
 * `{ id, reload }` if another user has signed in.
 */
export const LIVE_PATH = "/_quillo/live";

/** A header on a server fn's answer that set a cookie, which a script cannot otherwise see. */
export const COOKIES_CHANGED = "x-quillo-cookies";

/**
 * A page sends this header with each call of a server fn, to say whom it was made for, and the answer says who is signed
 * in now. Such a call may be answered with `{ reload }` or `{ redirect }`, since `fetch` would hide a real redirect.
 */
export const PAGE_OWNER = "x-quillo-owner";

/** A page sends its own path and query in this header with each call of a server fn, for its route's middleware. */
export const PAGE_ADDRESS = "x-quillo-page";

/** As on Node. A browser whose stack gives out sooner fails in the same way. */
export const BROWSER_CALL_DEPTH = 10_000;
