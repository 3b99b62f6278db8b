// The reference's groups, gathered under a few headings for the index and the sidebar.

import { SYNTAX_GROUPS } from "./catalogue.ts";
import { groups, type Section } from "./contents.ts";

export interface Area {
  readonly label: string;
  readonly groups: readonly Section[];
}

/** A group that is not named here joins the last area. */
const AREAS = {
  Syntax: SYNTAX_GROUPS,
  Values: [
    "Values and errors",
    "Strings",
    "Lists",
    "Maps",
    "Numbers",
    "Dates and time",
    "Money",
    "JSON",
    "CSV",
    "Regular expressions",
    "Bytes",
    "Random numbers and ids",
  ],
  "Pages and tools": [
    "HTTP responses",
    "HTML, Markdown and URLs",
    "Forms",
    "Components",
    "Tools for AI clients",
    "Translations",
  ],
  "Accounts and safety": [
    "Sessions",
    "Sign-in providers",
    "Cookies",
    "Hashes, tokens and passwords",
    "Security",
    "Rate limits",
  ],
  "Stored data": ["Database", "Tenants", "Files", "Images"],
  Mathematics: ["Math", "Statistics", "Vectors and matrices"],
  "Services and operations": [
    "HTTP client",
    "Mail",
    "Jobs and concurrency",
    "Logging and monitoring",
    "Scripts and environment",
    "Testing",
  ],
};

function gather(): Area[] {
  const all = Object.entries(AREAS).map(([label, names]) => ({
    label,
    groups: names.flatMap((name) => groups.find((group) => group.label === name) ?? []),
  }));
  const placed = new Set(all.flatMap((area) => area.groups));
  all.at(-1)?.groups.push(...groups.filter((group) => !placed.has(group)));
  return all.filter((area) => area.groups.length > 0);
}

export const areas: readonly Area[] = gather();
