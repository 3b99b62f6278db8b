// A page has only parts of the Program and of the Host, though its builtins are compiled against the whole of both.

import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";
import { PAGE_PROGRAM } from "../../runtime/browser/run.ts";
import { BUILTINS } from "../../runtime/builtins/index.ts";
import "../../runtime/hosts/browser/basic.ts";
import "../../runtime/hosts/browser/builtin-support.ts";
import "../../runtime/hosts/browser/locale-support.ts";

const RUNTIME = fileURLToPath(new URL("../../runtime/", import.meta.url));

const project = ts.createProgram([`${RUNTIME}builtins/index.ts`], {
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2023,
  lib: ["lib.es2023.d.ts"],
  types: [],
  strict: true,
  allowImportingTsExtensions: true,
});
const checker = project.getTypeChecker();

function nodesIn(root: ts.Node): ts.Node[] {
  const nodes = [root];
  for (const node of nodes) if (!ts.isTypeNode(node)) node.forEachChild((child) => void nodes.push(child));
  return nodes;
}

function declarationsOf(name: ts.Identifier): ts.Declaration[] {
  const { parent } = name;
  const symbol = ts.isShorthandPropertyAssignment(parent)
    ? checker.getShorthandAssignmentValueSymbol(parent)
    : ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent)
      ? checker.getTypeAtLocation(parent.parent).getProperty((parent.propertyName ?? name).getText())
      : checker.getSymbolAtLocation(name);
  return (
    (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)?.declarations ?? []
  );
}

/** `host.NAME` or `program.NAME`, if that is what is declared here, a page lacks it, and its type does not allow for that. */
function lackingMember(declaration: ts.Declaration): string | null {
  const file = /\/context\/(host|program)[\w-]*\.ts$/.exec(declaration.getSourceFile().fileName)?.[1];
  const owner = ts.isParameter(declaration) ? declaration.parent.parent : declaration.parent;
  const isMember =
    (ts.isInterfaceDeclaration(owner) || ts.isClassDeclaration(owner)) && /Host$|^Program$/.test(`${owner.name?.text}`);
  if (!file || !isMember) return null;
  const name = `${ts.getNameOfDeclaration(declaration)?.getText()}`;
  const type = checker.getTypeAtLocation(declaration);
  const isProvided = name in (file === "host" ? PAGE_PROGRAM.host : PAGE_PROGRAM);
  return isProvided || checker.getNonNullableType(type) !== type ? null : `${file}.${name}`;
}

const isTopLevelCode = (node: ts.Declaration) =>
  node.getSourceFile().fileName.startsWith(RUNTIME) &&
  ts.isSourceFile(ts.isVariableDeclaration(node) ? node.parent.parent.parent : (node.parent ?? node)) &&
  !ts.isSourceFile(node);

/** The members that a page lacks, among those used by some code and by all the top-level code that it names. */
function lackedBy(root: ts.Node): string[] {
  const lacked = new Set<string | null>();
  const reached = new Set([root]);
  for (const code of reached) {
    for (const declaration of nodesIn(code).filter(ts.isIdentifier).flatMap(declarationsOf)) {
      if (isTopLevelCode(declaration)) reached.add(declaration);
      else if (declaration.parent) lacked.add(lackingMember(declaration));
    }
  }
  return [...lacked].filter((member) => member !== null);
}

/** The object literal of each builtin whose name is written out, or else the whole group that makes it. */
const written = new Map<string, ts.Node>();
for (const file of project.getSourceFiles().filter(({ fileName }) => /\/builtins\/[\w-]+\.ts$/.test(fileName))) {
  for (const node of nodesIn(file).filter(ts.isStringLiteral)) {
    const { parent } = node;
    if (ts.isPropertyAssignment(parent) && parent.name.getText() === "name") written.set(node.text, parent.parent);
    else if (ts.isCallExpression(parent) && parent.arguments[0] === node && !written.has(node.text))
      written.set(node.text, parent);
  }
}

test("the search finds what a server's builtin uses", () => {
  expect(lackedBy(written.get("env") as ts.Node)).toContain("host.env");
}, 60_000);

test("no builtin of a page uses a member that a page lacks", async () => {
  const { exports } = JSON.parse((await (await import("#browser-library")).manifest()).default).editions.at(-1);
  const inPages = [...BUILTINS.keys()].filter((name) => exports[`builtin ${name}`]?.expression.includes("codeIn"));
  // In a page, the emitter writes the result of `classes()` in place of the call.
  const problems = inPages
    .filter((name) => name !== "classes")
    .flatMap((name) => {
      const code = written.get(name) ?? written.get(name.replace(/.*\./, ""));
      return (code ? lackedBy(code) : ["a declaration that this test cannot find"]).map(
        (what) => `${name} uses ${what}`,
      );
    });
  expect(inPages.length).toBeGreaterThan(100);
  expect(problems).toEqual([]);
}, 60_000);
