import { setTimeout as sleep } from "node:timers/promises";
import { isMcpEndpoint } from "../context/definitions.ts";
import { createNodeHost } from "../hosts/node/host.ts";
import { linesOf, standardInput } from "../hosts/node/input.ts";
import { writeLog, writeOutput } from "../hosts/node/output.ts";
import { watchOver } from "../hosts/node/watchdog.ts";
import { StdioTransport } from "../mcp/stdio.ts";
import { load } from "../program.ts";
import { type DataDirFlag, withDataDir } from "./data-dir.ts";
import { redirectConsole } from "./js-console.ts";
import { findMain, reportLoadProblem } from "./load-program.ts";
import { stopSignal } from "./stop-signal.ts";

/** How long running calls have to finish, once the client has gone. */
const DRAIN_MS = 30_000;

/** `quillo mcp`: the program's tools on stdin and stdout. */
export async function mcp(file: string | undefined, flags: DataDirFlag & { check: boolean }): Promise<void> {
  const { check } = flags;
  const end = (thrown: unknown) => process.exit(reportLoadProblem(thrown));
  const { folder, main } = findMain(file);
  const host = await withDataDir(createNodeHost({ folder }), flags, folder);
  const settings = { jobs: false, isBesideServer: true };
  // Stdout carries the protocol and nothing else.
  redirectConsole(writeLog);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const program = await load({ ...host, print: host.log }, { main, check, settings }).catch(end);
  if (!program.definitions.endpoints.some(isMcpEndpoint))
    program.log(null, `warning: ${main} has no tools (\`fn mcp\`)`);
  watchOver(program);
  await program.start();

  const transport = new StdioTransport(program, (line) => writeOutput(`${line}\n`));
  const running = new Set<Promise<unknown>>();
  const read = async () => {
    for await (const line of linesOf(standardInput(), program.settings.maxBodyBytes)) {
      if (program.phase === "stopping") return;
      const answered = line === null ? transport.refuseLongLine() : transport.receive(line);
      if (!answered) continue;
      const done: Promise<unknown> = answered.then(() => running.delete(done), end);
      running.add(done);
    }
  };
  await Promise.race([read().catch(end), stopSignal()]);

  program.beginStopping();
  await Promise.race([Promise.all(running).then(() => program.stop()), sleep(DRAIN_MS)]);
  process.exit(0);
}
