import { addressOf } from "./address.ts";
import type { ParameterRow } from "./catalogue.ts";
import type { Page } from "./contents.ts";

export const markdownAddress = (page: Page): string => (SETTINGS.url ?? "") + addressOf(`${page.id}.md`);

function parameterTable(rows: readonly ParameterRow[]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  const lines = rows.map(({ name, optionOf, type, about }) =>
    line([`\`${optionOf ? `${optionOf}.` : ""}${name}\``, `\`${type}\``, about]),
  );
  return rows.length === 0 ? "" : ["| Parameter | Type | Meaning |", "|---|---|---|", ...lines].join("\n");
}

/** The page as its author wrote it, under the heading, signature and parameters that the site would add. */
export function pageMarkdown({ title, description, builtin, syntax, body }: Page): string {
  const signature = builtin ? [`\`${builtin.name}${builtin.signature}\` (${builtin.group})`] : [];
  const forms = syntax?.forms.map((form) => `    ${form}`).join("\n");
  return `${[`# ${title}`, ...signature, forms, description, parameterTable(builtin?.parameters ?? []), body.trim()].filter(Boolean).join("\n\n")}\n`;
}

export const INTRODUCTION = `# Quillo

> A web language in which routes, HTML, SQL and MCP tools are syntax. Programs are \`.qwe\` files, run with \`quillo run\`.

Every example was run. A \`quillo\` block is a whole program, \`quillo setup\` runs before it, \`quillo try\` uses it as \
visitors and AI clients would, and \`output\` is what happened. A \`quillo error\` block fails as it runs, and the \
checker reports on a \`quillo check\` block.
`;
