// Builds the chunks that pages' scripts are made of, and their manifest: a `Library` (runtime/context/browser-code.ts).
//
// The chunks are CommonJS, so that they can be joined into classic scripts. A page can ask for a classic script again
// after a network fault, and the playground can hand one to a frame that has no network. ES modules allow neither.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { parse } from "acorn";
import { build, transform } from "esbuild";
import { afterCore, ROOT, SPLIT, wholeCore } from "./chunks.mjs";
import { DECLARATIONS, isDeclarationFile, withoutProse } from "./without-prose.mjs";

const BASIC = "runtime/hosts/browser/basic.ts";
const APP_FRAME = "runtime/hosts/browser/app-frame.ts";
const STANDARD = "runtime/hosts/browser/standard.ts";
const HELPERS = "runtime/emit/shared-helpers.ts";
const CORE = "runtime/hosts/browser/core.ts";
const FEATURES = "runtime/hosts/browser/features";
const SUPPORT = "runtime/hosts/browser/builtin-support.ts";
const LOCALE_SUPPORT = "runtime/hosts/browser/locale-support.ts";

/** In characters. A chunk past this, such as the one for regular expressions, is saved in a file of its own. */
const LARGE_CHUNK = 2500;

const FOR_PAGES = { ...SPLIT, target: "es2022", minify: true, write: false, legalComments: "none" };
const AS_COMMONJS = { format: "cjs", supported: { "dynamic-import": false } };

const filesIn = (folder) =>
  readdirSync(`${ROOT}/${folder}`).flatMap((name) => (name.endsWith(".ts") ? `${folder}/${name}` : []));
const chunkFunction = (code) => `(require,module)=>{${code}}`;
const evaluate = (code) => new Function(`"use strict";return ${code}`)();

/** Leaves out of the build each module behind an `import()` for which `isLeftOut` holds. */
const leaveOut = (isLeftOut) => ({
  name: "leave-out",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ kind, path, resolveDir, importer }) => {
      const target = resolve(resolveDir, path);
      return kind === "dynamic-import" && isLeftOut(target, importer) ? { path: target, external: true } : undefined;
    });
  },
});

/** Runs the declarations, to learn which builtins a page may call, where each is declared and what it loads. */
async function pageBuiltins() {
  const files = filesIn(DECLARATIONS);
  const { outputFiles } = await build({
    ...FOR_PAGES,
    ...AS_COMMONJS,
    splitting: false,
    stdin: { contents: files.map((file) => `export * as "${file}" from "./${file}";`).join(""), resolveDir: ROOT },
    plugins: [leaveOut(() => true)],
  });
  const module = {};
  let imported = [];
  evaluate(chunkFunction(outputFiles[0].text))((path) => imported.push(path), module);
  const { BUILTINS } = module.exports[`${DECLARATIONS}/index.ts`];
  const builtins = [];
  for (const file of files) {
    for (const [group, members] of Object.entries(module.exports[file])) {
      for (const builtin of Array.isArray(members) ? members : []) {
        if (BUILTINS.get(builtin?.name) !== builtin || (builtin.where ?? "browser") !== "browser") continue;
        imported = [];
        // Its imports are only being noted, so it is given no code and may well fail.
        await builtin.load?.().catch(() => {});
        builtins.push({ name: builtin.name, file, group, imported, parameters: builtin.parameters });
      }
    }
  }
  return builtins;
}

/** Entry points that are given as source text, by name. */
const writtenEntries = (sources) => ({
  name: "written-entries",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === "entry-point" ? { path, namespace: "entry" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "entry" }, ({ path }) => ({ contents: sources[path], resolveDir: ROOT }));
  },
});

/** The source of an expression for a function that uses nothing outside itself. */
async function functionSource(file, name) {
  const { outputFiles } = await build({ ...FOR_PAGES, splitting: false, format: "cjs", entryPoints: [file] });
  const module = {};
  evaluate(chunkFunction(outputFiles[0].text))(null, module);
  return String(module.exports[name]);
}

const entriesOf = (files) =>
  Object.fromEntries(files.map((file) => [basename(file, ".ts"), `export * from "./${file}";`]));

const buildEntries = (sources, ...plugins) =>
  build({
    ...FOR_PAGES,
    entryPoints: Object.keys(sources).map((name) => ({ in: name, out: name })),
    outdir: "dist",
    chunkNames: "[hash]",
    plugins: [writtenEntries(sources), ...plugins],
  });

/** For each name that an entry exports, an expression for it. Of two that export a name, the first is used. */
async function exportExpressions(sources) {
  const { metafile } = await buildEntries(sources);
  const expressions = new Map();
  for (const entry of Object.keys(sources)) {
    for (const name of metafile.outputs[`dist/${entry}.js`].exports) {
      if (!expressions.has(name)) expressions.set(name, `require("./${entry}.js")["${name}"]`);
    }
  }
  return expressions;
}

const optionRules = (options) =>
  Object.fromEntries(
    Object.entries(options).map(([name, { type, range, duration }]) => [name, { type, range, duration }]),
  );

/** A page's own version of a builtin is given its options checked, as the declaration's code is. */
function withOptionsRead(expressions, declared) {
  for (const { name, parameters = {} } of declared) {
    const own = expressions.get(`builtin ${name}`);
    const rules = Object.values(parameters).map(({ options }) => options && optionRules(options));
    if (own && rules.some(Boolean))
      expressions.set(`builtin ${name}`, `${expressions.get("readingOptions")}(${own},${JSON.stringify(rules)})`);
  }
  return expressions;
}

/** A chunk holds whole files, less only what no page at all uses. One script can leave out every function that it does not reach. */
async function editionInOneScript(file, declared) {
  const result = await build({ ...FOR_PAGES, splitting: false, entryPoints: [file], outdir: "dist" });
  return { result, expressions: withOptionsRead(await exportExpressions(entriesOf([file])), declared) };
}

/** An entry for each file that emitted code takes helpers from, so that a page gets only the files that it calls. */
function helperEntries() {
  const { body } = parse(readFileSync(`${ROOT}/${HELPERS}`, "utf8"), { ecmaVersion: "latest", sourceType: "module" });
  return Object.fromEntries(
    body.map(({ source, specifiers }, index) => {
      const names = specifiers ? `{ ${specifiers.map(({ exported }) => exported.name)} }` : "*";
      return [`h${index}`, `export ${names} from "./${dirname(HELPERS)}/${source.value}";`];
    }),
  );
}

async function fullEdition(declared) {
  const sources = { ...entriesOf([CORE, ...filesIn(FEATURES)]), ...helperEntries() };
  const expressions = withOptionsRead(await exportExpressions(sources), declared);
  Object.assign(sources, entriesOf([LOCALE_SUPPORT]));
  for (const name in sources) sources[name] = `import "./${CORE}"; ${sources[name]}`;

  // A feature that exports "builtin NAME" takes the place of the code in that builtin's declaration.
  const builtins = declared.filter(({ name }) => !expressions.has(`builtin ${name}`));
  for (const { name, file, group } of builtins) {
    const entry = `${group}-group`;
    sources[entry] = `${afterCore([CORE], SUPPORT)} export { ${group} as group } from "./${file}";`;
    expressions.set(`builtin ${name}`, `require("./${entry}.js").codeIn(require("./${entry}.js").group,"${name}")`);
  }

  const loaded = new Set(builtins.flatMap(({ imported }) => imported));
  const isUnused = (target, importer) => isDeclarationFile(importer) && !loaded.has(target);
  return { result: await buildEntries(sources, leaveOut(isUnused), wholeCore(CORE), withoutProse), expressions };
}

/** New expressions for the names whose code may use what locale-support.ts has. Minifying keeps the names of properties. */
function withLocaleSupport(exports, chunks, createRequire) {
  const support = `./${basename(LOCALE_SUPPORT, ".ts")}.js`;
  if (!chunks[support]) return [];
  const require = createRequire(
    Object.fromEntries(Object.entries(chunks).map(([name, code]) => [name, evaluate(code)])),
  );
  const member = new RegExp(`\\b(${Object.keys(require(support).members).join("|")})\\b`);
  const users = new Set(Object.keys(chunks).filter((name) => member.test(chunks[name])));
  return Object.entries(exports)
    .filter(([, one]) => one.chunks.some((name) => users.has(name)))
    .map(([name, { expression }]) => [name, `(require("${support}"),${expression})`]);
}

async function manifestOf({ result, expressions }, createRequire) {
  const chunks = {};
  for (const { path, text } of result.outputFiles) {
    const { code } = await transform(text, { ...AS_COMMONJS, target: FOR_PAGES.target, minify: true });
    chunks[`./${basename(path)}`] = chunkFunction(code);
  }
  const link = (names) => findChunksOf(names, chunks, evaluate(createRequire));
  const exports = await link(expressions);
  Object.assign(exports, await link(withLocaleSupport(exports, chunks, evaluate(createRequire))));
  const used = new Set(Object.values(exports).flatMap((one) => one.chunks));
  return {
    chunks: Object.fromEntries(Object.entries(chunks).filter(([name]) => used.has(name))),
    core: exports.resumePage.chunks,
    exports,
  };
}

/** Writes the manifest apart from the code, so that a program loads only the tables of chunks that it needs. */
function saveLibrary(library) {
  const tables = [];
  const editions = library.editions.map(({ chunks, core, exports }) => {
    const shared = tables.push({}) - 1;
    const tableOf = {};
    for (const [name, code] of Object.entries(chunks)) {
      tableOf[name] = code.length > LARGE_CHUNK && !core.includes(name) ? tables.push({}) - 1 : shared;
      tables[tableOf[name]][name] = code;
    }
    return { chunks: {}, core, exports, tableOf };
  });
  // The data is CommonJS, which the command's script can load as well as a module can.
  const importOf = (data, name) => {
    const file = `browser-data-${name}.cjs`;
    writeFileSync(`${ROOT}/dist/${file}`, `module.exports = ${JSON.stringify(JSON.stringify(data))};\n`);
    return `() => import("./${file}")`;
  };
  writeFileSync(
    `${ROOT}/dist/browser-library.js`,
    `export const manifest = ${importOf({ ...library, editions }, "manifest")};
export const chunkTables = [${tables.map(importOf)}];`,
  );
}

/** Gives esbuild's results. */
export async function buildBrowserLibrary() {
  const declared = await pageBuiltins();
  const small = [BASIC, STANDARD].map((file) => editionInOneScript(file, declared));
  const editions = await Promise.all([...small, fullEdition(declared)]);
  const createRequire = await functionSource("runtime/browser/require.ts", "createRequire");
  /** @type {import("../runtime/context/browser-code.ts").Library} */
  const library = {
    editions: await Promise.all(editions.map((edition) => manifestOf(edition, createRequire))),
    createRequire,
    loader: await functionSource("runtime/browser/loader.ts", "loadComponents"),
    appFrame: (await build({ ...FOR_PAGES, splitting: false, format: "iife", entryPoints: [APP_FRAME] })).outputFiles[0]
      .text,
  };
  saveLibrary(library);
  return editions.map(({ result }) => result);
}

/** Evaluates each expression as a page would, and notes the chunks that run. A name that does not link stops the build. */
async function findChunksOf(expressions, chunks, createRequire) {
  let ran = [];
  const noting = ([name, code]) => {
    const chunk = evaluate(code);
    return [name, (...args) => ran.push(name) && chunk(...args)];
  };
  const noted = Object.fromEntries(Object.entries(chunks).map(noting));
  const exports = {};
  for (const [name, expression] of expressions) {
    ran = [];
    try {
      if ((await evaluate(`(require)=>${expression}`)(createRequire(noted))) === undefined)
        throw new Error("it is undefined");
    } catch (error) {
      throw new Error(`A page cannot load ${name}: ${error.message}. Code for pages may not use the DOM as it loads.`);
    }
    exports[name] = { expression, chunks: ran };
  }
  return exports;
}
