// A worker's own `console` writes by way of the main thread, which loses what is still on its way at exit. Under
// `quillo mcp` it would also write among the protocol's messages.

import { format } from "node:util";
import { writeLog } from "../hosts/node/output.ts";

/** Sends what `import js` code gives to `console.log` to `print`, and its warnings and errors to the log. */
export function redirectConsole(print: (text: string) => void): void {
  const writingTo =
    (write: (text: string) => void) =>
    (...values: unknown[]) =>
      write(`${format(...values)}\n`);
  const [output, log] = [writingTo(print), writingTo(writeLog)];
  Object.assign(console, { log: output, info: output, debug: output, warn: log, error: log });
}
