import type { parse } from "es-module-lexer/js";
import type { ModuleFacts } from "../../context/host-modules.ts";

/** What a module's source says that it exports. CommonJS and `export *` leave that open. */
export function exportsIn(source: string, lex: typeof parse): ModuleFacts {
  try {
    const [, exported, , hasModuleSyntax] = lex(source);
    const names = exported.flatMap((one) => (one.type === "reexport-all" ? [] : one.name));
    return { names: hasModuleSyntax && names.length === exported.length ? names : null };
  } catch {
    // The engine describes a syntax error better, when the module is imported.
    return { names: null };
  }
}
