// The library's standard edition: a page that shows the server's data and sends it changes. Like basic.ts it has no chunks.

export * from "./core.ts";
export * from "./features/notices.ts";
export * from "./features/options.ts";
export * from "./features/server.ts";
