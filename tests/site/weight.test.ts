// The browser tests weigh the built site. This finds the usual cause of a heavy page in a second, and names it.

import { build } from "esbuild";
import { expect, test } from "vitest";

/** The files that a script loads before it is asked to do anything. */
async function loadedWith(entry: string): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    packages: "external",
    write: false,
    metafile: true,
    loader: { ".css": "empty" },
    plugins: [
      {
        name: "static-imports-only",
        setup: (bundler) =>
          bundler.onResolve({ filter: /./ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : null)),
      },
    ],
  });
  return Object.keys(metafile.inputs);
}

test.each(["examples/page", "examples/posts", "threads/page", "search/open"])(
  "site/%s.ts, which a reader's page loads, brings neither the language nor the editor",
  async (name) => {
    const files = await loadedWith(`site/${name}.ts`);
    expect(files).toContain(`site/${name}.ts`);
    expect(files.filter((file) => /^(runtime\/(builtins|analysis|syntax)|site\/editor)\//.test(file))).toEqual([]);
  },
);
