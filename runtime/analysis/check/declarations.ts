import { CORE_NAMES } from "../../builtins/core-names.ts";
import type { SourceFile, Span } from "../../syntax/ast.ts";
import { isNamedFunction } from "../../syntax/nodes.ts";
import { CONSTRAINT_RULES } from "../../values/constraints.ts";
import { placeText } from "../../values/failure.ts";
import { letHidesGuarded } from "../guards/catalogue.ts";
import { hidesGuarded } from "../guards/ignored-checks.ts";
import { boundNames } from "../program/patterns.ts";
import { isTestFile } from "../resolve/files.ts";
import * as problems from "./catalogue.ts";
import type { Checker, Rule } from "./checker.ts";
import { misfitOf } from "./fit.ts";
import { checkOptionMap } from "./options.ts";

interface Named {
  readonly name: string | null;
  readonly nameAt: Span;
}

function checkDistinct({ report }: Checker, what: string, declarations: readonly Named[]): void {
  const first = new Map<string | null, Span>();
  for (const { name, nameAt } of declarations) {
    const earlier = first.get(name);
    if (earlier) report(problems.nameTwice(nameAt, what, `${name}`, placeText(earlier)));
    else first.set(name, nameAt);
  }
}

/** Reports a name from `import js` that the file also declares, since the import could never be used. */
function checkImportedNames(checker: Checker, file: SourceFile): void {
  const imported = file.body.flatMap((node) => (node.kind === "use" && node.isJavaScript ? (node.taken ?? []) : []));
  const own = imported.flatMap(({ name }) => checker.names.topLevel.get(file)?.get(name)?.declaration ?? []);
  checkDistinct(checker, "name", [...imported, ...own]);
}

/** Types, server fns and tools are known by their name alone, whatever their file. */
export function checkUniqueNames(checker: Checker): void {
  const { names } = checker;
  const types = names.statements.filter((node) => node.kind === "typedef");
  checkDistinct(checker, "type", types);
  for (const file of names.files) checkImportedNames(checker, file);
  // Two functions of one name in the same file are already reported as duplicates, so only the first counts here.
  const endpoints = names.statements
    .filter((node) => node.kind === "function")
    .filter((fn) => (fn.mcp || fn.server) && names.bindingOf(fn).declaration === fn);
  const tools = endpoints.filter(({ mcp }) => mcp);
  const serverFns = endpoints.filter(({ server }) => server);
  checkDistinct(checker, "tool", tools);
  checkDistinct(checker, "server fn", serverFns);
}

export const declarationRule: Rule = (checker, node, { parent }) => {
  const { names, report } = checker;
  switch (node.kind) {
    case "file":
    case "block":
      checkDistinct(checker, "function", node.body.filter(isNamedFunction));
      return;
    case "function":
      checkDistinct(
        checker,
        "parameter",
        node.params.filter(({ name }) => name !== "_"),
      );
      if (node.name !== null && names.builtins.has(node.name) && CORE_NAMES.has(node.name)) {
        report(problems.nameHidesBuiltin(node.nameAt, node.name, "builtin"));
      }
      return;
    case "test":
      if (!isTestFile(node.at.file)) report(problems.testMisplaced(node.at, node.name));
      return;
    case "recordType":
      checkDistinct(checker, "field", node.fields);
      return;
    case "param":
    case "recordField": {
      const reading = node.kind === "param" ? "testing" : "building";
      const misfit = node.type && node.fallback && misfitOf(checker.typer, node.fallback, node.type, reading);
      if (misfit) report(problems.defaultMismatch(misfit.node.at, node.name, misfit));
      if (node.kind === "recordField")
        for (const one of node.constraints) checkOptionMap(checker, "where", one, CONSTRAINT_RULES);
      return;
    }
    case "map": {
      const keys = new Set<string>();
      for (const entry of node.entries.filter((one) => one.kind === "entry")) {
        if (keys.has(entry.key)) report(problems.keyTwice(entry.at, entry.key));
        keys.add(entry.key);
      }
      return;
    }
    case "let":
      for (const bound of boundNames(node.pattern)) {
        const { name, nameAt } = bound;
        const binding = names.bindingOf(bound);
        if (names.modules.has(name) && CORE_NAMES.has(name)) report(problems.nameHidesBuiltin(nameAt, name, "module"));
        const isRead = () => binding.references.some((use) => !names.written.has(use));
        if (parent?.kind !== "file" && !name.startsWith("_") && binding.declaration === bound && !isRead()) {
          report(hidesGuarded(checker, node, name) ? letHidesGuarded(nameAt, name) : problems.nameUnread(nameAt, name));
        }
      }
  }
};
