import type { Expr } from "../../syntax/ast.ts";
import { branchesOf } from "../program/exits.ts";

/**
 * One step from a value to a part of it: `.name` is a field, `#0` a list's item, "item" any item or field, "key" what
 * `contains` looks among, "round" what `for` binds, which for a map is a pair of a key and a value, and "shuffled"
 * the same list with its items at other positions.
 */
export type Step = `.${string}` | `#${number}` | "item" | "key" | "round" | "shuffled";

/** With no steps, it is the value and all that is inside it. */
export type Path = readonly Step[];

/** A part of an expression's value. */
export interface Part {
  readonly of: Expr;
  readonly path: Path;
  /** A test has shown it to be only letters, digits, `_` and `-`, which is as safe as URL-encoded text. */
  readonly isWord?: true;
}

/** Text that the program's own literals do not supply. */
export interface Origin {
  /**
   * "request": a visitor or a client chose it. "host": it is the request's `host` header, which a caller can choose for
   * their own request but not for someone else's. "stored": a visitor chose it, and it has since been in the database.
   * "outside": it is any other text from a database, a file, the environment or the like.
   */
  readonly kind: "request" | "host" | "stored" | "outside";
  readonly name: string;
  readonly at: Expr["at"];
  /** The field of `request` that it is in, if that is known. */
  readonly field?: string;
}

export type Source = Part | Origin;

export const part = (of: Expr, ...path: Step[]): Part => ({ of, path });

export const deeper = (source: Source, path: Path): Source =>
  "of" in source ? { ...source, path: [...source.path, ...path] } : source;

export const stepTo = (index: Expr): Step =>
  index.kind === "string"
    ? `.${index.value}`
    : index.kind === "int" && index.value >= 0n
      ? `#${Number(index.value)}`
      : "item";

/**
 * The longest path that is followed. Cutting a path only widens what it stands for, and ends the search in a recursive
 * structure.
 */
const MAX_STEPS = 4;

/** The same path with no "shuffled" in it, and no longer than a search can afford. */
export const simplified = (path: Path): Path =>
  path
    .map((step, index) => (step.startsWith("#") && path[index - 1] === "shuffled" ? "item" : step))
    .filter((step) => step !== "shuffled")
    .slice(0, MAX_STEPS);

/** Which parts of a map's entry a path selects: its key, a path into its value, or both. */
export function intoEntry(path: Path, key: string | null): { readonly ofKey: boolean; readonly ofValue: Path | null } {
  const [step, inPair] = path;
  if (step === undefined) return { ofKey: true, ofValue: [] };
  if (step === "key") return { ofKey: true, ofValue: null };
  if (step === "round") return { ofKey: inPair !== "#1", ofValue: inPair === "#0" ? null : path.slice(2) };
  const isAnother = key !== null && step !== "item" && step.slice(1) !== key;
  return { ofKey: false, ofValue: isAnother ? null : path.slice(1) };
}

/**
 * The parts of an expression's operands from which a part of its value comes. Names and calls are handled by the
 * caller.
 */
export function partsBehind(node: Expr, path: Path): Part[] {
  const each = (nodes: readonly (Expr | null)[], within = path) =>
    nodes.flatMap((of) => (of ? { of, path: within } : []));
  switch (node.kind) {
    case "field":
      return [part(node.target, `.${node.name}`, ...path)];
    // A key or a condition only chooses among values.
    case "index":
      return [part(node.target, stepTo(node.index), ...path)];
    case "block":
    case "if":
    case "ternary":
    case "match":
      return each(branchesOf(node));
    case "logical":
      return each(node.operator === "&&" ? [node.right] : [node.left, node.right]);
    case "try":
      return each([node.value]);
    case "binary":
      return each([node.left, node.right], ["shuffled", ...path]);
    case "template":
      return node.tag ? [] : each(node.holes, []);
    case "element":
      return each(
        [...node.attributes.map(({ value }) => value), ...node.children.filter((child) => child.kind !== "text")],
        [],
      );
    case "for":
      return each([node.body], path.slice(1));
    case "list": {
      const isInPlace = path[0]?.startsWith("#") && node.items.every(({ kind }) => kind !== "spread");
      return node.items
        .filter((_, index) => !isInPlace || path[0] === `#${index}`)
        .map((item) => (item.kind === "spread" ? part(item.value, "shuffled", ...path) : part(item, ...path.slice(1))));
    }
    case "map": {
      // In `{ ...form, table: "notes" }`, the entry replaces the form's.
      const last = node.entries.findLastIndex((entry) => entry.kind === "entry" && path[0] === `.${entry.key}`);
      return node.entries.slice(Math.max(last, 0)).flatMap((entry) => {
        const within = entry.kind === "spread" ? path : intoEntry(path, entry.key).ofValue;
        return within ? each([entry.value], within) : [];
      });
    }
    case "name":
    case "call":
    case "method":
    case "pipe":
    case "function":
    case "int":
    case "float":
    case "dec":
    case "string":
    case "bool":
    case "null":
    case "unary":
    case "assign":
    case "while":
    case "return":
    case "reply":
    case "invalid":
      return [];
  }
}

/** The fields of `request` that the server fills in by itself. */
const SERVERS_OWN = new Set([".method", ".ip", ".mcp"]);

export const requestOrigin = (name: string, at: Origin["at"], [field, header]: Path = []): Origin => ({
  kind: SERVERS_OWN.has(field) ? "outside" : field === ".headers" && header === ".host" ? "host" : "request",
  name,
  at,
  field: field?.slice(1),
});

/** Names an origin for a message about the place `from`. */
export function describe({ kind, name, at }: Origin, from: Origin["at"]): string {
  const place = at.file !== from.file ? ` (${at.file}:${at.line})` : at.line !== from.line ? ` (line ${at.line})` : "";
  return `${kind === "stored" ? "the stored " : ""}\`${name}\`${place}`;
}
