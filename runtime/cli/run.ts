import { createNodeHost } from "../hosts/node/host.ts";
import { load } from "../program.ts";
import { findMain, reportLoadProblem } from "./load-program.ts";
import { type RunOptions, settingsOf } from "./run-options.ts";

export async function run(file: string | undefined, args: string[], options: RunOptions): Promise<void> {
  const { folder, main } = findMain(file);
  try {
    const program = await load(createNodeHost({ folder, args }), {
      main,
      check: options.check,
      settings: settingsOf(options),
    });
    await program.stop();
  } catch (thrown) {
    process.exit(reportLoadProblem(thrown));
  }
}
