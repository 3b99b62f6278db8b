// Joins prebuilt pieces and a program's units into the two scripts of a page.

import type { Library, Unit } from "../../context/browser-code.ts";
import type { PageTranslation } from "../translations/translations.ts";

export interface LoaderSettings {
  readonly scripts: readonly string[];
  readonly base: string;
  readonly atIdle: boolean;
  readonly readsUrl: boolean;
  /** Constants that the server worked out, in the wire encoding. */
  readonly constants: string;
  /** Only if the program has translations, and the page's code translates or formats. */
  readonly translation?: PageTranslation;
}

/** The roots and all that they use, in rising order. */
export function reachable(roots: Iterable<number>, usesOf: (index: number) => readonly number[]): number[] {
  const reached = new Set(roots);
  for (const index of reached) for (const used of usesOf(index)) reached.add(used);
  return [...reached].sort((a, b) => a - b);
}

const codeOf = ({ pieces }: Library, indexes: readonly number[]) => indexes.map((index) => pieces[index][1]).join("");

/** The shared pieces that anything else may need. */
function lentPieces({ pieces, exports, shared }: Library): number[] {
  const isShared = new Set(shared);
  const wanted = new Set([
    ...Object.values(exports),
    ...pieces.flatMap(([, , uses], at) => (isShared.has(at) ? [] : uses)),
  ]);
  return shared.filter((index) => wanted.has(index) && pieces[index][0] !== "");
}

export function runtimeScript(library: Library): string {
  const lent = lentPieces(library).map((index) => library.pieces[index][0]);
  return `"use strict";self.quilloRuntime=(()=>{${codeOf(library, library.shared)}return{${lent}}})()`;
}

/** Emitted code knows the loader's settings as `$page`, and the inlined variables as `$env`. */
export function bundleScript(
  library: Library,
  units: readonly Unit[],
  env: (name: string) => string | undefined,
): string {
  const { pieces, exports } = library;
  const imports = Object.entries(
    Object.assign({ $resumePage: "resumePage", $page: "page" }, ...units.map((unit) => unit.imports)),
  );
  const roots = imports.map(([, name]) => exports[name as string]);
  const isShared = new Set(library.shared);
  const reached = reachable(roots, (index) => (isShared.has(index) ? [] : pieces[index][2]));
  const borrowed = reached
    .filter((index) => isShared.has(index) && pieces[index][0] !== "")
    .map((index) => pieces[index][0]);
  const own = reached.filter((index) => !isShared.has(index));
  const variables = Object.fromEntries(units.flatMap((unit) => unit.env.map((name) => [name, env(name)])));
  const program = `Object.assign($page,settings);const $env=${JSON.stringify(variables)};\n${units.map((unit) => unit.code).join("\n")}\n$resumePage()`;
  const linked = `((${imports.map(([local]) => local)})=>{${program}})(${roots.map((index) => pieces[index][0])})`;
  return `"use strict";self.quilloBundle=({${borrowed}},settings)=>{${codeOf(library, own)}${linked}}`;
}
