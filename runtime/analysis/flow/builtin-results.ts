import { type Builtin, parameterAt, type TextUse } from "../../builtins/declare.ts";
import type { Expr, Span } from "../../syntax/ast.ts";
import { deeper, intoEntry, type Path, type Source, stepTo } from "./parts.ts";

export interface ResultSources {
  readonly sources: readonly Source[];
  /** The part of its callbacks' results that is in the result too. */
  readonly ofCallbacks?: Path;
  /** The sources' texts may be joined or cut. */
  readonly joins?: true;
}

/** For each `textOrigin` of a builtin, the uses for which its result is safe, whatever its arguments were. */
const SAFE_AS: Partial<Record<Builtin["textOrigin"] & string, readonly TextUse[]>> = {
  "sql-safe": ["sql"],
  checked: ["redirect", "url"],
  escaped: ["markup"],
  "url-encoded": ["markup", "redirect"],
};

export const isSafeAs = ({ textOrigin }: Builtin, use: TextUse): boolean =>
  !!textOrigin && !!SAFE_AS[textOrigin]?.includes(use);

/** Where a part of a builtin's result comes from, as its declaration says. `key` is its second argument, as written. */
export function sourcesOfResult(
  builtin: Builtin,
  args: readonly (readonly Source[])[],
  key: Expr | undefined,
  path: Path,
  at: Span,
): ResultSources {
  const of = (index: number, ...within: Path) => (args[index] ?? []).map((source) => deeper(source, within));
  const inItem = path.slice(1);
  const { name, resultHolds, textOrigin, parameters = {} } = builtin;
  if (textOrigin === "caller") return { sources: [{ kind: "request", name, at }] };
  switch (resultHolds) {
    case "same-items":
      return { sources: of(0, "shuffled", ...path) };
    case "one-item":
      // `min(a, b)` picks among its arguments, and `min(list)` among the items.
      return {
        sources: [
          ...of(0, "item", ...path),
          ...(builtin.waits || args.length === 1 ? [] : args.flatMap((_, at) => of(at, ...path))),
        ],
      };
    case "callback-results":
      return { sources: [], ofCallbacks: inItem };
    case "total":
      return { sources: of(1, ...path), ofCallbacks: path };
    case "same-parts":
      return {
        sources: args.flatMap((_, index) =>
          parameterAt(builtin, index)?.onlySelects ? [] : of(index, "shuffled", ...path),
        ),
      };
    case "keys":
      return { sources: of(0, "key") };
    case "values":
      return { sources: of(0, "item", ...inItem) };
    case "numbered-items":
      return { sources: path[1] === "#0" ? [] : of(0, "item", ...path.slice(2)) };
    case "paired-items":
      return {
        sources: [0, 1].flatMap((side) => (path[1] === `#${1 - side}` ? [] : of(side, "item", ...path.slice(2)))),
      };
    case "entry":
      return { sources: [...of(0, key ? stepTo(key) : "item", ...path), ...of(2, ...path)] };
    case "added-item":
      return { sources: [...of(0, ...path), ...of(1, ...inItem)] };
    case "replaced-entry": {
      const { ofKey, ofValue } = intoEntry(path, key?.kind === "string" ? key.value : null);
      // The first part of a list's round is a part of its item, where that of a map's round is the key.
      const inValue = path[0] === "round" && key?.kind !== "string" && path[1] !== "#0" ? [] : ofValue;
      return { sources: [...of(0, ...path), ...(ofKey ? of(1) : []), ...(inValue ? of(2, ...inValue) : [])] };
    }
    case undefined: {
      // `db.transaction` and `parallel` give what their functions do.
      const once = Object.values(parameters).find(({ callback }) => callback?.runs === "once")?.callback;
      if (once) return { sources: [], ofCallbacks: once.inList ? inItem : path };
      // The result of a database, a file or another server counts as outside text. The arguments do not flow into it.
      const isOutside = !!builtin.effects?.length || builtin.changes !== undefined;
      const outside: Source[] = builtin.pure && !isOutside ? [] : [{ kind: "outside", name, at }];
      // A JavaScript function may do either: fetch text of its own, or pass on what it was given.
      const passesOn = !isOutside || builtin.imported !== undefined;
      return { sources: [...outside, ...(passesOn ? args.flat() : [])], ofCallbacks: [], joins: true };
    }
  }
}
