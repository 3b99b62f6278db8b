// An example's HTML. It is the only copy of the code on the page: the browser reads back what it runs from here.

import { type Fences, filePathOf, type PageExample } from "#fences";
import { escapeHtml, MAIN_FILE } from "#sandbox";
import { PAGE_STYLE } from "./page-style.ts";

type Fence = Fences["setups"][number];
export type Role = "setup" | "file" | "main" | "scenario" | "output";

const LABELS = { run: "Example", error: "Example that fails", check: "Example that the checker reports" };

/** The tabs that an example has beside its transcript. */
export interface LiveTabs {
  /** Where the Page tab opens; null if there is no such tab. */
  readonly pagePath: string | null;
  readonly hasTools: boolean;
  /** The page as the server sent it. An example that has this opens on its Page tab. */
  readonly preview: string | null;
}

const action = (name: string, label: string, look = "quiet", attributes = "") =>
  `<button type="button" class="button ${look} icon-${name}" data-action="${name}" ${attributes}><span>${label}</span></button>`;

export const COPY_BUTTON = action("copy", "Copy", "quiet bare", 'title="Copy"');

const toolbar = (label: string, withCopy: boolean) =>
  `<div class="bar"><span class="label">${escapeHtml(label).replaceAll("/", "/<wbr>")}</span>${[
    // Stop and Reset appear and disappear, so they come first: no other button then moves under the pointer.
    action("stop", "Stop", "quiet", "hidden"),
    action("reset", "Reset", "quiet", "hidden"),
    withCopy ? COPY_BUTTON : "",
    action("open", "Open in playground", "quiet bare", 'title="Open in playground"'),
    action("edit", "Edit"),
    action("run", "Run", "tinted", 'title="Ctrl+Enter"'),
  ].join("")}</div>`;

export const codeBlock = (html: string): string => `<pre tabindex="0"><code>${html}</code></pre>`;

/** A shadow root keeps the site's styles off the page, and needs neither a script nor a frame. */
const previewHtml = (html: string) =>
  `<div class="preview"><div><template shadowrootmode="open"><style>${PAGE_STYLE}</style>${html}</template></div>\
<p class="note">Try it: the program starts in your browser.</p></div>`;

export function outputHtml(html: string, tabs?: LiveTabs): string {
  const { pagePath = null, hasTools = false, preview = null } = tabs ?? {};
  const all = [
    { name: "output", label: "Output", content: codeBlock(html) },
    ...(pagePath === null ? [] : [{ name: "page", label: "Page", content: preview ? previewHtml(preview) : "" }]),
    ...(hasTools ? [{ name: "ai", label: "AI client", content: "" }] : []),
  ];
  const open = preview ? "page" : "output";
  const tab = ({ name, label }: (typeof all)[number]) =>
    `<button type="button" role="tab" data-tab="${name}" aria-selected="${name === open}" tabindex="${name === open ? 0 : -1}">${label}</button>`;
  const panel = ({ name, label, content }: (typeof all)[number]) =>
    `<div data-panel="${name}" role="tabpanel" aria-label="${label}"${name === open ? "" : " hidden"}>${content}</div>`;
  const hasTabs = all.length > 1;
  const title = hasTabs ? `<div role="tablist" aria-label="Results">${all.map(tab).join("")}</div>` : "Output";
  const path = pagePath === null ? "" : ` data-page="${escapeHtml(pagePath)}"`;
  return `<div class="part" data-role="output"${path}>\
<div class="caption">${title}<span role="status"></span></div>${hasTabs ? all.map(panel).join("") : codeBlock(html)}</div>`;
}

const nameOf = (role: Role, fence: Fence) => filePathOf(fence) ?? (role === "main" ? MAIN_FILE : "Scenario");

function codeHtml(role: Role, fence: Fence, html: string, isCaptioned: boolean): string {
  const name = escapeHtml(nameOf(role, fence));
  const caption = isCaptioned ? `<div class="caption">${name}${COPY_BUTTON}</div>` : "";
  return `<div class="part" data-role="${role}"${role === "file" ? ` data-path="${name}"` : ""}>${caption}${codeBlock(html)}</div>`;
}

/** The HTML of a setup block. `portable` is the text that its Copy button gives. */
function setupHtml({ value }: Fence, html: string, portable: string | undefined): string {
  const differs = portable !== undefined && portable !== `${value}\n`;
  return `<details class="part" data-role="setup"${differs ? ` data-portable="${escapeHtml(portable)}"` : ""}>\
<summary class="caption">Setup</summary>${codeBlock(html)}</details>`;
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
  /** These two need the parser, so only the site's own examples have them. */
  liveTabsOf?(example: PageExample): LiveTabs;
  portableSetup?(setup: string): string;
}

export interface Card {
  readonly fences: Fence[];
  readonly html: string;
}

/** Fences of one example that touch share a card. Prose between them starts another. */
export function cardsOf(examples: readonly PageExample[], layout: Layout): Card[] {
  let program = 0;
  return examples.flatMap((example, index) => {
    const { main, files, kept } = example.fences;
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
    const roleOf = (fence: Fence) => roles.get(fence) as Role;
    const part = (fence: Fence, isCaptioned: boolean) => {
      const html = layout.highlight(fence, example);
      const role = roleOf(fence);
      if (role === "output") return outputHtml(html, layout.liveTabsOf?.(example));
      if (role === "setup") return setupHtml(fence, html, layout.portableSetup?.(`${fence.value}\n`));
      return codeHtml(role, fence, html, isCaptioned);
    };
    const labelOf = (code: Fence[]) => {
      if (code.length > 1) return LABELS[mode];
      const isWholeProgram = code[0] === main && (files.length + kept.length === 0 || mode !== "run");
      return isWholeProgram ? LABELS[mode] : nameOf(roleOf(code[0]), code[0]);
    };
    const ids = `data-example="${layout.prefix}${index}" data-program="${layout.prefix}${program}"`;
    const borrowed = kept.length > 0 ? ` data-kept="${escapeHtml(kept.map(filePathOf).join(" "))}"` : "";
    return runs.map((fences) => {
      // A card with one block has its name and Copy button in the toolbar. With several, each block has its own.
      const code = fences.filter((fence) => !["setup", "output"].includes(roleOf(fence)));
      const bar = code.length > 0 ? toolbar(labelOf(code), code.length === 1) : "";
      const inside = bar + fences.map((fence) => part(fence, code.length > 1)).join("");
      return {
        fences,
        html: `<div class="example not-content" ${ids}${borrowed} data-mode="${mode}">${inside}</div>`,
      };
    });
  });
}
