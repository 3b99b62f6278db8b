// `#sandbox`: what the site needs to show an example and run it in QuickJS. Every page loads this, so keep it small.

export { Engine, type EngineEvent, Stopped } from "../hosts/sandbox/engine.ts";
export { IN_MEMORY, type Rows, type Served, type Table } from "../hosts/sandbox/protocol.ts";
export { SavedData } from "../hosts/sandbox/saved-data.ts";
export { type Example, MAIN_FILE, type Outcome, SCENARIO, SETUP } from "../testing/example.ts";
export { escapeHtml } from "../values/escape.ts";
