// Builds the library that pages' scripts are put together from at run time (see runtime/context/browser-code.ts).

import { mkdir, readFile, writeFile } from "node:fs/promises";
import { parse } from "acorn";
import { build } from "esbuild";
import { Pieces, walk } from "./pieces.mjs";

/** What every page with components needs, and so goes in the script that they share. */
const SHARED = ["resumePage", "component", "element", "lazy", "bindPlainHandler", "bindAttribute"];

/** Properties that are safe to shorten: no emitted code, DOM object or map of a program's is read by these names. */
const PRIVATE_NAMES = `
  deps depsTail subs subsTail nextDep prevDep nextSub prevSub checkDirty propagate shallowPropagate
  announced claimedBy cleanups enqueue isStale lifetime unlinkUnread resuming binder setUp
  coefficient journal directory earlierSlots`;

/** A page's script is one file, so what the server loads on first need is linked in. */
const staticImports = {
  name: "static-imports",
  setup(bundler) {
    // Any other is the server's alone. Following it would make esbuild wrap the modules that both sides share.
    bundler.onResolve({ filter: /./ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : undefined));
    bundler.onLoad({ filter: /runtime[\\/]builtins[\\/].*\.ts$/ }, async ({ path }) => {
      const imports = [];
      const source = (await readFile(path, "utf8")).replace(/await import\(("[^"]+")\)/g, (_, from) => {
        return `lazy${imports.push(`import * as lazy${imports.length + 1} from ${from};`)}`;
      });
      return { contents: imports.join("") + source, loader: "ts" };
    });
  },
};

async function minified(root, entry) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    format: "esm",
    target: "es2022",
    mangleProps: new RegExp(`^(${PRIVATE_NAMES.trim().split(/\s+/).join("|")})$`),
    legalComments: "none",
    logLevel: "error",
    plugins: [staticImports],
  });
  const source = outputFiles[0].text;
  return new Pieces(source, parse(source, { ecmaVersion: "latest", sourceType: "module" }));
}

const keyOf = (property) => property.key?.name ?? property.key?.value;

const propertiesIn = (pieces, object) =>
  (object?.properties ?? []).flatMap((property) =>
    property.argument ? propertiesIn(pieces, pieces.initializers.get(property.argument.name)) : property,
  );

function codeOf(pieces, { method, value }) {
  return `${method ? `${value.async ? "async " : ""}function` : ""}${pieces.text(value)}`;
}

/** Adds a piece for the code of each `{ name, signature, run }` that may run in a browser, and has no `own` code there. */
function addBuiltins(pieces, own, define) {
  for (const initializer of [...pieces.initializers.values()].filter(Boolean)) {
    walk(initializer, (node) => {
      if (/Function/.test(node.type)) return false;
      if (node.type !== "ObjectExpression") return;
      const fields = new Map(propertiesIn(pieces, node).map((property) => [keyOf(property), property]));
      const name = fields.get("name")?.value.value;
      const where = fields.get("where")?.value.value ?? "browser";
      const code = fields.get("run") ?? fields.get("constant") ?? fields.get("load");
      if (!name || !code || !fields.has("signature") || where !== "browser") return;
      if (own.some((one) => keyOf(one) === name)) return;
      if (keyOf(code) === "load") define(`builtin ${name}`, pieces.text(code.value.body), code.value.body);
      else define(`builtin ${name}`, codeOf(pieces, code), code.value);
    });
  }
}

export async function buildBrowserLibrary(root) {
  const [pieces, loader] = await Promise.all([
    minified(root, "runtime/hosts/browser/library.ts"),
    minified(root, "runtime/browser/loader.ts"),
  ]);
  const exports = new Map([...pieces.exported].map(([name, local]) => [name, pieces.byName.get(local)]));
  const propertiesOf = (name) => {
    exports.delete(name);
    return pieces.initializers.get(pieces.exported.get(name)).properties;
  };
  const define = (name, code, node) => {
    const local = `$$${pieces.list.length.toString(36)}`;
    exports.set(name, pieces.byName.get(code) ?? pieces.add(local, `var ${local}=${code};`, node));
  };
  const own = propertiesOf("BROWSER_BUILTINS");
  for (const one of own) define(`builtin ${keyOf(one)}`, codeOf(pieces, one), one.value);
  addBuiltins(pieces, own, define);
  exports.delete("BUILTINS");

  // A part of the Program or its Host comes along with whatever code reads a property of its name.
  const program = pieces.exported.get("PAGE_PROGRAM");
  const readers = [...pieces.list];
  for (const [table, holder] of Object.entries({ PROGRAM: program, HOST: `${program}.host` })) {
    for (const part of propertiesOf(table)) {
      const index = pieces.add("", `${holder}.${keyOf(part)}=${codeOf(pieces, part)};`, part.value);
      pieces.list[index].mentions.add(program);
      for (const piece of readers) if (piece.properties.has(keyOf(part))) piece.extras.push(index);
    }
  }

  const kept = [...pieces.closure(exports.values())].sort((a, b) => a - b);
  const position = new Map(kept.map((index, at) => [index, at]));
  const shared = sharedPieces(
    pieces,
    kept,
    SHARED.map((name) => exports.get(name)),
  );
  const lazy = kept.map((index) => pieces.list[index].code).find((code) => /\bimport\("/.test(code));
  if (lazy)
    throw new Error(`A builtin that a page can use must load its code as \`(await import("...")).name\`: ${lazy}`);
  const library = {
    pieces: kept.map((index) => {
      const { name, code } = pieces.list[index];
      return [name, code, pieces.usesOf(index).map((used) => position.get(used))];
    }),
    exports: Object.fromEntries([...exports].map(([name, index]) => [name, position.get(index)])),
    shared: kept.filter((index) => shared.has(index)).map((index) => position.get(index)),
    loader: loader.list[loader.byName.get(loader.exported.get("loadComponents"))].code,
  };
  await mkdir(`${root}/dist`, { recursive: true });
  await writeFile(`${root}/dist/browser-library.cjs`, `module.exports = ${JSON.stringify(JSON.stringify(library))};\n`);
}

/** The shared script lends values, not variables, so whatever uses a variable of its that changes has to be in it. */
function sharedPieces(pieces, kept, roots) {
  const shared = pieces.closure(roots);
  const changing = new Set(kept.flatMap((index) => [...pieces.list[index].assigned]));
  const isShared = (name) => changing.has(name) && shared.has(pieces.byName.get(name));
  const tied = kept.filter((index) => !shared.has(index) && [...pieces.list[index].mentions].some(isShared));
  return tied.length === 0 ? shared : sharedPieces(pieces, kept, [...shared, ...tied]);
}
