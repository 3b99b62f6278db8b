import starlight from "@astrojs/starlight";
import { defineConfig, passthroughImageService } from "astro/config";
import { remarkExamples } from "#fences";
import { BUILTINS_WITH_TESTING } from "#language";
import { catalogueOf } from "./site/catalogue.ts";
import { remarkCode } from "./site/markdown/remark-code.ts";
import { remarkLinks } from "./site/markdown/remark-links.ts";
import { readSettings } from "./site/settings.ts";

process.env.ASTRO_TELEMETRY_DISABLED ??= "1";

const settings = readSettings(process.env);
const catalogue = catalogueOf(BUILTINS_WITH_TESTING);
const links = { base: settings.base, builtins: new Set(BUILTINS_WITH_TESTING.keys()) };

const overridden = ["Footer", "Header", "Hero", "PageTitle", "Search", "Sidebar"];

export default defineConfig({
  srcDir: "site",
  publicDir: "site/public",
  outDir: "site/dist",
  cacheDir: ".astro/cache",
  site: settings.url,
  base: settings.base,
  prefetch: false,
  image: { service: passthroughImageService() },
  markdown: {
    syntaxHighlight: false,
    // It would turn a flag's two hyphens into a dash.
    smartypants: false,
    remarkPlugins: [remarkExamples, [remarkCode, links], [remarkLinks, links]],
  },
  vite: {
    cacheDir: ".astro/vite",
    define: { CATALOGUE: JSON.stringify(catalogue), SETTINGS: JSON.stringify(settings) },
    optimizeDeps: { exclude: ["@sqlite.org/sqlite-wasm"] },
    worker: { format: "es" },
    // If the sandbox's small chunks were inlined, they would all be downloaded with its worker.
    build: {
      target: "es2023",
      assetsInlineLimit: (path) => (path.endsWith(".txt") ? false : undefined),
      chunkSizeWarningLimit: 2000,
      reportCompressedSize: false,
    },
  },
  integrations: [
    starlight({
      title: "Quillo",
      description: "A web language in which routes, HTML, SQL and MCP tools are syntax.",
      expressiveCode: false,
      pagefind: false,
      disable404Route: true,
      markdown: { processedDirs: ["content"] },
      sidebar: [],
      routeMiddleware: "./site/route-data.ts",
      components: Object.fromEntries(overridden.map((name) => [name, `./site/components/${name}.astro`])),
      customCss: ["theme", "prose", "controls", "code", "results", "sidebar", "thread"].map(
        (name) => `./site/styles/${name}.css`,
      ),
    }),
  ],
});
