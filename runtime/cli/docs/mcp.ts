import { createNodeHost } from "../../hosts/node/host.ts";
import { writeOutput } from "../../hosts/node/output.ts";
import { instructions } from "../../mcp/instructions.ts";
import { MODERN } from "../../mcp/revisions.ts";
import { attachMcp } from "../../mcp/services.ts";
import { compile, link } from "../../program.ts";
import { writeJson } from "../../values/json-write.ts";
import { findMain, reportLoadProblem } from "../load-program.ts";

/** `quillo docs --mcp`: what a signed-in client with every right is told. None of the program runs. */
export async function docs(file: string | undefined): Promise<void> {
  const { folder, main } = findMain(file);
  const host = createNodeHost({ folder });
  const { program } = await link(host, compile(host, { main })).catch((thrown) =>
    process.exit(reportLoadProblem(thrown)),
  );
  const { tools, resources, prompts, serverInfo } = attachMcp(program).catalog;
  const asking = tools.filter((tool) => tool.mayAsk).map((tool) => tool.name);
  const told = {
    serverInfo,
    instructions: instructions(program.definitions.description, asking, true),
    tools: tools.map((tool) => tool.describe(MODERN)),
    ...(resources.length > 0 && { resources: resources.map((resource) => resource.describe(MODERN)) }),
    ...(prompts.length > 0 && { prompts: prompts.map((prompt) => prompt.describe(MODERN)) }),
  };
  writeOutput(`${writeJson(told, { pretty: true })}\n`);
}
