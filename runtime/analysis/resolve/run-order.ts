import type { SourceFile, Stmt } from "../../syntax/ast.ts";
import type { Names } from "./names.ts";

/** The top-level statements of the whole program. A file's stand where it is first used. */
export function statementsInRunOrder(names: Names): Stmt[] {
  const seen = new Set<SourceFile>();
  const statementsOf = (file: SourceFile | null): Stmt[] => {
    if (file === null || seen.has(file)) return [];
    seen.add(file);
    return file.body.flatMap((statement) =>
      statement.kind === "use" ? statementsOf(names.fileOf(statement)) : statement,
    );
  };
  const { prelude, main, extra } = names.loaded;
  return [prelude, main, extra].flatMap(statementsOf);
}
