// The better-sqlite3 that Quillo itself uses on this Node (see runtime/hosts/node/better-sqlite.ts), for the peers.

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

export default require(Number.parseInt(process.versions.node, 10) >= 22 ? "better-sqlite3-13" : "better-sqlite3");
