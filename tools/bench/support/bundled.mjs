import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Compiles a file that Node cannot run as it is (JSX, TypeScript), and gives the path of the result. */
export async function bundled(url, options = {}) {
  const name = url.pathname.split("/").at(-1);
  const outfile = fileURLToPath(new URL(`../../../node_modules/.cache/quillo-bench/${name}.mjs`, import.meta.url));
  const common = { bundle: true, format: "esm", platform: "node", packages: "external" };
  await build({ ...common, ...options, entryPoints: [fileURLToPath(url)], outfile });
  return outfile;
}

/** Imports one of the tests' helpers, such as "postgres". */
export const testSupport = async (name) =>
  import(await bundled(new URL(`../../../tests/support/${name}.ts`, import.meta.url)));
