// What refcheck shares with the `quillo` command. The build bundles it, since Node does not read TypeScript.

export { formatSource } from "../../format/format.ts";
export { ExampleCheck } from "./check.ts";
export { readPage } from "./page.ts";
export { runInWorkers } from "./pool.ts";
export { withContents } from "./write-output.ts";
