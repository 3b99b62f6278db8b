import { createNodeHost } from "../hosts/node/host.ts";
import { writeOutput } from "../hosts/node/output.ts";
import { MODERN } from "../mcp/client.ts";
import { instructions } from "../mcp/instructions.ts";
import { Tools } from "../mcp/tools.ts";
import { compile, link } from "../program.ts";
import { writeJson } from "../values/json-write.ts";
import { findMain, reportLoadProblem } from "./load-program.ts";

/** `quillo docs --mcp`: what a signed-in client with every right is told. None of the program runs. */
export async function docs(file: string | undefined): Promise<void> {
  const { folder, main } = findMain(file);
  const host = createNodeHost({ folder });
  const { program } = await link(host, compile(host, { main })).catch((thrown) =>
    process.exit(reportLoadProblem(thrown)),
  );
  const { all, serverInfo } = program.state(Tools);
  const asking = all.filter((tool) => tool.mayAsk).map((tool) => tool.name);
  const told = {
    serverInfo: JSON.parse(serverInfo),
    instructions: instructions(program.definitions.description, asking, true),
    tools: all.map((tool) => tool.describe(MODERN)),
  };
  writeOutput(`${writeJson(told, { pretty: true })}\n`);
}
