import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse } from "acorn";
import { simple } from "acorn-walk";
import { transform } from "esbuild";
import { ROOT } from "./chunks.mjs";

export const DECLARATIONS = "runtime/builtins";

export const isDeclarationFile = (path) => dirname(path) === resolve(ROOT, DECLARATIONS);

/** Empties the sentences of builtins' declarations, which no running program shows. One that is missed costs only its bytes. */
export const withoutProse = {
  name: "without-prose",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/, namespace: "file" }, async ({ path }) => {
      if (!isDeclarationFile(path)) return;
      let { code } = await transform(readFileSync(path, "utf8"), { loader: "ts" });
      const sentences = [];
      simple(parse(code, { ecmaVersion: "latest", sourceType: "module" }), {
        Property({ key, value }) {
          if (["summary", "about"].includes(key.name) && value.type === "Literal") sentences.unshift(value);
        },
      });
      for (const { start, end } of sentences) code = `${code.slice(0, start)}""${code.slice(end)}`;
      return { contents: code };
    });
  },
};
