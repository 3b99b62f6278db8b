// Server fns and live data.

export { beginWait } from "../../../browser/handlers.ts";
export { isWaiting, liveState } from "../../../browser/live.ts";
export { callServer, markdown as "builtin markdown" } from "../../../browser/server-calls.ts";
