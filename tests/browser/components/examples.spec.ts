import { parse } from "../../../runtime/syntax/parse.ts";
import { walk } from "../../../runtime/syntax/walk.ts";
import { CONTENT, contentPath, pagesIn, readPage } from "../../../tools/refcheck/page.mjs";
import { expect, resumed, test } from "./fixtures.ts";

function literalOf(node: any): any {
  if (node?.kind === "map") return Object.fromEntries(node.entries.map((one: any) => [one.key, literalOf(one.value)]));
  if (node?.kind === "list") return node.items.map(literalOf);
  return node?.kind === "int"
    ? Number(node.value)
    : node?.kind === "string" || node?.kind === "bool"
      ? node.value
      : null;
}

/** The requests that a scenario's visitors make, as far as they are written out. */
function requestsIn(scenario: string) {
  const requests: { method: string; path: string; form?: any; json?: unknown }[] = [];
  walk(parse("scenario", scenario).file, (node) => {
    if (node.kind !== "method" || !/^(get|post|put|patch|delete)$/.test(node.name.name)) return;
    const [path, options] = node.args.map(literalOf);
    if (path?.startsWith?.("/")) requests.push({ method: node.name.name, path, ...options });
  });
  // A scenario that only calls server fns names the page that they are called from.
  for (const [, path] of scenario.matchAll(/"x-quillo-page": "(.*?)"/g)) requests.push({ method: "get", path });
  return requests;
}

for (const file of pagesIn(CONTENT)) {
  for (const { example, line } of readPage(file).examples) {
    const { mode, setup, source, files, scenario } = example;
    const hasComponent = [setup, source, ...Object.values(files)].some((text) => /^component /m.test(`${text}`));
    if (mode !== "run" || !hasComponent) continue;

    test(`${contentPath(file)}:${line} loads with no error`, async ({ page, start }) => {
      const { url } = await start({ ...files, "main.qwe": `${setup ?? ""}\n${source}` });
      const loaded: string[] = [];
      // The scenario is played again, so that a page behind a sign-in is reached too.
      const requests = requestsIn(scenario ?? "");
      const home = { method: "get", path: "/" };
      for (const { method, path, form, json } of [home, ...requests.flatMap((request) => [request, home])]) {
        const answer = await page.request.fetch(url + path, { method, form, data: json, maxRedirects: 0 });
        if (
          method !== "get" ||
          loaded.includes(path) ||
          !answer.ok() ||
          !(await answer.text()).includes("data-q-loader")
        )
          continue;
        loaded.push(path);
        await page.goto(url + path);
        await resumed(page);
      }
      if (requests.length > 0) expect(loaded).not.toEqual([]);
    });
  }
}
