// A worker's own `console` writes by way of the main thread, which loses what is still on its way at exit. Under
// `quillo mcp` it would also write among the protocol's messages.

import { writeLog } from "../hosts/node/output.ts";

/** Sends what `import js` code gives to `console.log` to `print`, and its warnings and errors to the log. */
export function redirectConsole(print: (text: string) => void): void {
  // A console that does not ignore errors calls nothing of a stream but `write`.
  const [stdout, stderr] = [print, writeLog].map((write) => ({ write }) as NodeJS.WritableStream);
  Object.assign(console, new console.Console({ stdout, stderr, ignoreErrors: false }));
}
