import type { Example } from "#sandbox";

const FILES = import.meta.glob<string>("./starters/**/*", { query: "?raw", import: "default", eager: true });

const LABELS = {
  notes: "Notes, with tools for AI clients",
  script: "A first script",
  guestbook: "A guestbook, in several files",
  poll: "A live poll, with a component",
};

function programIn(folder: string): Example {
  const start = `./starters/${folder}/`;
  const own = Object.entries(FILES).filter(([path]) => path.startsWith(start));
  const { "main.qwe": source, ...files } = Object.fromEntries(
    own.map(([path, text]) => [path.slice(start.length), text]),
  );
  return { mode: "run", source, files, setup: null, scenario: null };
}

const BLANK: Example = { mode: "run", source: "", files: {}, setup: null, scenario: null };

export const STARTERS = [
  ...Object.entries(LABELS).map(([folder, label]) => ({ label, example: programIn(folder) })),
  { label: "A blank program", example: BLANK },
];
