// Finds links that lead nowhere on the site.

import GithubSlugger from "github-slugger";
import { toString as plainText } from "mdast-util-to-string";
import { visit } from "unist-util-visit";
import { CONTENT, contentPath, pagesIn } from "./page.mjs";

const SITE = "https://site.invalid";

/** What the site serves that is no page of content/. */
const GENERATED = ["/", "/playground/", "/guides/", "/reference/", "/quillo.tgz", "/llms.txt", "/llms-full.txt"];

const addressOf = (path) => `/${contentPath(path).replace(/(index)?\.md$/, "")}/`.replace(/\/+$/, "/");

function anchorsOf(tree) {
  const slugger = new GithubSlugger();
  const anchors = [];
  visit(tree, "heading", (heading) => void anchors.push(slugger.slug(plainText(heading))));
  return anchors;
}

/** Gives a function from a page of content/ to its problems. `read` gives the page at a path. */
export function linkChecker(read) {
  const pages = new Map(
    pagesIn(CONTENT).flatMap((path) => [
      [addressOf(path), path],
      [`/${contentPath(path)}`, path],
    ]),
  );

  function fault(link, from) {
    if (!URL.canParse(link, SITE)) return "it is not an address";
    const url = new URL(link, SITE + from);
    if (url.origin !== SITE || GENERATED.includes(url.pathname)) return null;
    const target = pages.get(url.pathname);
    if (!target) return pages.has(`${url.pathname}/`) ? "a page's address ends with `/`" : "there is no such page";
    const hashes = () => anchorsOf(read(target).tree).map((anchor) => `#${encodeURIComponent(anchor)}`);
    return url.hash === "" || hashes().includes(url.hash) ? null : "that page has no such heading";
  }

  return (page) => {
    const problems = [];
    visit(page.tree, ["link", "definition"], ({ url, position }) => {
      const why = fault(url, addressOf(page.path));
      if (why) problems.push({ line: position.start.line, message: `dead link ${url}: ${why}` });
    });
    return problems;
  };
}
