import type { Builtin, BuiltinCode } from "../declare.ts";

const code = () => import("./call.ts");

/**
 * A name that `import js` takes is declared as a builtin is. Effects, waiting, what a tool changes and what stays on the
 * server then follow from the rules for builtins.
 */
export function declareImport(name: string, specifier: string, exported: string, isReadOnly = false): Builtin {
  const imported = { specifier, exported };
  return {
    name,
    group: "JavaScript",
    parameters: { values: { type: "any", about: "Copied for JavaScript", rest: true } },
    result: "any",
    summary: `The export \`${exported}\` of the JavaScript module \`${specifier}\`.`,
    effects: ["js"],
    waits: "always",
    changes: isReadOnly ? undefined : "always",
    lendsFunctions: true,
    where: "server",
    imported,
    attach: async (program) => (await code()).loadExport(program, imported),
    load: async (): Promise<BuiltinCode> => (await code()).importedCode(name, imported),
  };
}
