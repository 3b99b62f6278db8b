// Writes the two scripts of a page: the library's core, and the program's code with the other chunks that it needs.

import type { Edition, Library, PagePart, Unit } from "../../context/browser-code.ts";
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

/** The places of the units that these parts' components need, in rising order. */
export function unitsNeededBy(parts: readonly PagePart[], units: readonly Unit[]): number[] {
  const reached = new Set(parts.flatMap(({ isComponent, unit }) => (isComponent && unit !== null ? [unit] : [])));
  for (const index of reached) for (const used of units[index].uses) reached.add(used);
  return [...reached].sort((a, b) => a - b);
}

const chunkTable = ({ chunks }: Edition, names: readonly string[]) => names.map((name) => `"${name}":${chunks[name]}`);

const importsOf = (units: readonly Unit[]): Unit["imports"] =>
  Object.assign({ $resumePage: "resumePage", $page: "page" }, ...units.map((unit) => unit.imports));

export function editionFor({ editions }: Library, units: readonly Unit[]): Edition {
  const names = Object.values(importsOf(units));
  const lacking = ({ exports }: Edition) => names.filter((name) => !Object.hasOwn(exports, name));
  const edition = editions.find((one) => lacking(one).length === 0);
  if (!edition) throw new Error(`the browser's library lacks ${lacking(editions[editions.length - 1])}`);
  return edition;
}

/** The chunks beyond its core that an edition has for these units. */
export function chunksFor({ exports, core }: Edition, units: readonly Unit[]): string[] {
  const chunks = Object.values(importsOf(units)).flatMap((name) => exports[name]?.chunks ?? []);
  return [...new Set(chunks)].filter((name) => !core.includes(name));
}

export function runtimeScript(library: Library, edition: Edition): string {
  const core = chunkTable(edition, edition.core);
  return `"use strict";self.quilloRuntime=more=>(${library.createRequire})({${core},...more})`;
}

/** Emitted code knows the loader's settings as `$page`, and the inlined variables as `$env`. */
export function bundleScript(
  edition: Edition,
  units: readonly Unit[],
  env: (name: string) => string | undefined,
): string {
  const imports = importsOf(units);
  const used = Object.values(imports).map((name) => edition.exports[name]);
  const variables = Object.fromEntries(units.flatMap((unit) => unit.env.map((name) => [name, env(name)])));
  return [
    '"use strict";self.quilloBundle=async(runtime,settings)=>{',
    `const require=runtime({${chunkTable(edition, chunksFor(edition, units))}});`,
    `const[${Object.keys(imports)}]=await Promise.all([${used.map(({ expression }) => expression)}]);`,
    `Object.assign($page,settings);const $env=${JSON.stringify(variables)};`,
    ...units.map((unit) => unit.code),
    "$resumePage()}",
  ].join("\n");
}
