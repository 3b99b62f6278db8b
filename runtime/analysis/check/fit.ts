import type { Expr, MapExpr, RecordType, Type } from "../../syntax/ast.ts";
import { printType } from "../../syntax/print-type.ts";
import { isDate } from "../../values/types.ts";
import { DEC, isOnly, LIST, MAP, NULL, NUM, STR } from "../program/kinds.ts";
import { describe, restricted, type StaticType } from "./static-type.ts";
import type { Typer } from "./typer.ts";

/** Why a value can never be of a type. */
export interface Misfit {
  /** `.size.w`, `[2]`; "" for the value itself. */
  readonly path: string;
  /** "must be int, not a str" */
  readonly problem: string;
  readonly node: Expr;
}

/**
 * "testing" is how an annotation checks a value. "building" is how `Box(v)` does: defaults fill in, decs convert, and
 * undeclared fields are dropped.
 */
export type Reading = "testing" | "building";

/** How deep the search goes into lists and maps. A recursive type would never end it. */
const MAX_DEPTH = 6;

export function misfitOf(
  typer: Typer,
  node: Expr,
  wanted: Type,
  reading: Reading = "testing",
  type = typer.of(node),
): Misfit | null {
  return new Fitting(typer, reading).search(node, type, wanted, "", 0);
}

class Fitting {
  constructor(
    private readonly typer: Typer,
    private readonly reading: Reading,
  ) {}

  /** `given` is the type of the part being checked, and `node` the closest expression to blame for it. */
  search(node: Expr, given: StaticType, wanted: Type, path: string, depth: number): Misfit | null {
    // A row or a column may always be null, so only its other kinds are compared.
    const type = given.stored && given.kinds & ~NULL ? restricted(given, ~NULL) : given;
    if (type.kinds === 0 || depth > MAX_DEPTH) return null;
    const { typer } = this;
    const wrong = (found = describe(type)): Misfit => ({
      path,
      problem: `must be ${printType(wanted)}, not ${found}`,
      node,
    });
    const converts = this.reading === "building" && typer.written(wanted).kinds & DEC && type.kinds & (NUM | STR);
    if (converts) return null;
    if (!(type.kinds & typer.written(wanted).kinds)) return wrong();
    const definition = wanted.kind === "namedType" ? typer.analysis.names.types.get(wanted.name)?.type : wanted;
    const texts = isOnly(type.kinds, STR) ? type.texts : undefined;
    const wrongText = () => (texts ? wrong(texts.map((text) => JSON.stringify(text)).join(" or ")) : null);
    switch (definition?.kind) {
      case "namedType":
        return this.search(node, type, definition, path, depth + 1);
      case "kindType":
        return definition.name === "date" && !texts?.some(isDate) ? wrongText() : null;
      case "stringType":
        return texts?.includes(definition.value) ? null : wrongText();
      case "unionType": {
        const misfits = definition.options.map((option) => this.search(node, type, option, path, depth + 1));
        return misfits.includes(null)
          ? null
          : (misfits.find((misfit) => misfit?.path !== path) ?? wrongText() ?? wrong());
      }
      case "listType":
        return isOnly(type.kinds, LIST) ? this.searchItems(node, type, definition.item, path, depth) : null;
      case "recordType":
        return isOnly(type.kinds, MAP) ? this.searchFields(node, type, definition, path, depth) : null;
      default:
        return null;
    }
  }

  private searchItems(node: Expr, type: StaticType, wanted: Type, path: string, depth: number): Misfit | null {
    if (node.kind !== "list" || this.typer.of(node) !== type)
      return type.item ? this.search(node, type.item(), wanted, `${path}[]`, depth + 1) : null;
    for (const [index, item] of node.items.entries()) {
      const misfit =
        item.kind === "spread" ? null : this.search(item, this.typer.of(item), wanted, `${path}[${index}]`, depth + 1);
      if (misfit) return misfit;
    }
    return null;
  }

  private searchFields(
    node: Expr,
    type: StaticType,
    { fields }: RecordType,
    path: string,
    depth: number,
  ): Misfit | null {
    const literal: MapExpr | null = node.kind === "map" && this.typer.of(node) === type ? node : null;
    const written = new Map(
      literal?.entries.flatMap((entry) => (entry.kind === "entry" ? [[entry.key, entry.value] as const] : [])),
    );
    const isBuilding = this.reading === "building";
    const extra = isBuilding && [...written].find(([key]) => !fields.some(({ name }) => name === key));
    if (extra) return { path: `${path}.${extra[0]}`, problem: "is not one of its fields", node: extra[1] };
    const given = literal?.entries.length === 0 ? new Map() : type.fields;
    for (const { name, type: wanted, fallback } of given ? fields : []) {
      const found: StaticType | undefined = given?.get(name)?.();
      const isFilled = isBuilding && fallback !== null;
      if (found === undefined) {
        if (isFilled || this.typer.written(wanted).kinds & NULL) continue;
        return { path: `${path}.${name}`, problem: "is missing", node };
      }
      const misfit =
        isFilled && found.kinds & NULL
          ? null
          : this.search(written.get(name) ?? node, found, wanted, `${path}.${name}`, depth + 1);
      if (misfit) return misfit;
    }
    return null;
  }
}
