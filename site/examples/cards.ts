// An example's HTML. It is the only copy of the code on the page: the browser reads back what it runs from here.

import { escapeHtml } from "#sandbox";
import type { Fences, PageExample } from "../../tools/refcheck/remark-examples.mjs";
import { filePathOf } from "../../tools/refcheck/remark-examples.mjs";

type Fence = Fences["setups"][number];
export type Role = "setup" | "file" | "main" | "scenario" | "output";

const LABELS = { run: "Example", error: "Example that fails", check: "Example that the checker reports" };

const action = (name: string, label: string, look = "quiet", attributes = "") =>
  `<button type="button" class="button ${look} icon-${name}" data-action="${name}" ${attributes}><span>${label}</span></button>`;

const toolbar = (label: string) =>
  `<div class="bar" data-pagefind-ignore><span class="label">${label}</span>${[
    // The two that come and go stand first, so that no button moves under the pointer.
    action("stop", "Stop", "quiet", "hidden"),
    action("reset", "Reset", "quiet", "hidden"),
    action("copy", "Copy", "quiet bare", 'title="Copy"'),
    action("open", "Open in playground", "quiet bare", 'title="Open in playground"'),
    action("edit", "Edit"),
    action("run", "Run", "tinted"),
  ].join("")}</div>`;

export const codeBlock = (html: string): string => `<pre tabindex="0"><code>${html}</code></pre>`;

/** `name` is a file's path, or the caption of the main code or the scenario. */
export function partHtml(role: Role, html: string, name = ""): string {
  const code = codeBlock(html);
  const part = (caption: string, attributes = "") =>
    `<div class="part" data-role="${role}" ${attributes}>${caption && `<p class="caption">${caption}</p>`}${code}</div>`;
  switch (role) {
    case "setup":
      return `<details class="part" data-role="setup"><summary class="caption">Setup</summary>${code}</details>`;
    case "file":
      return part(escapeHtml(name), `data-path="${escapeHtml(name)}"`);
    case "main":
    case "scenario":
      return part(escapeHtml(name));
    case "output":
      return part('Output <span role="status"></span>', "data-pagefind-ignore");
  }
}

function rolesOf({ setups, files, main, scenario, output }: Fences): Map<Fence, Role> {
  const roles = new Map<Fence, Role>();
  for (const fence of setups) roles.set(fence, "setup");
  for (const fence of files) roles.set(fence, "file");
  if (main) roles.set(main, "main");
  if (scenario) roles.set(scenario, "scenario");
  if (output) roles.set(output, "output");
  return roles;
}

interface Layout {
  /** Sets these examples' ids apart from others on the page. */
  readonly prefix: string;
  highlight(fence: Fence, example: PageExample): string;
  /** Whether nothing stands between two fences. */
  touches(above: Fence, below: Fence): boolean;
}

export interface Card {
  readonly fences: Fence[];
  readonly html: string;
}

/** Fences of one example that touch share a card. Prose between them starts another. */
export function cardsOf(examples: readonly PageExample[], layout: Layout): Card[] {
  let program = 0;
  return examples.flatMap((example, index) => {
    const { main, scenario, files, kept } = example.fences;
    const { mode } = example.example;
    if (main) program = index;
    const roles = rolesOf(example.fences);
    const lineOf = (fence: Fence) => fence.position?.start.line ?? 0;
    const runs: Fence[][] = [];
    for (const fence of [...roles.keys()].sort((a, b) => lineOf(a) - lineOf(b))) {
      const run = runs.at(-1);
      if (run && layout.touches(run.at(-1) as Fence, fence)) run.push(fence);
      else runs.push([fence]);
    }
    const part = (fence: Fence, place: number) => {
      const role = roles.get(fence) as Role;
      // A scenario that opens a card is named by the toolbar, and the main code needs a name only among other files.
      const caption = role === "scenario" ? place > 0 && "Scenario" : files.length > 0 && "main.qwe";
      return partHtml(role, layout.highlight(fence, example), filePathOf(fence) ?? (caption || ""));
    };
    const ids = `data-example="${layout.prefix}${index}" data-program="${layout.prefix}${program}"`;
    const borrowed = kept.length > 0 ? ` data-kept="${escapeHtml(kept.map(filePathOf).join(" "))}"` : "";
    return runs.map((fences) => {
      const holds = (fence: Fence | null) => fence !== null && fences.includes(fence);
      const label = holds(main) ? LABELS[mode] : holds(scenario) ? "Scenario" : null;
      const inside = (label ? toolbar(label) : "") + fences.map(part).join("");
      return {
        fences,
        html: `<div class="example not-content" ${ids}${borrowed} data-mode="${mode}" data-pagefind-weight="0.2">${inside}</div>`,
      };
    });
  });
}
