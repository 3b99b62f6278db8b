import { distance } from "fastest-levenshtein";

const MOST = 4;
/** The share of its letters in which a name may differ from the one that was asked for. */
const MOST_UNLIKE = 0.4;

/** The last segment of a path, in a form in which `setCookie.html` and `set_cookie/` are alike. */
const nameIn = (path: string) =>
  (path.split("/").findLast(Boolean) ?? "").toLowerCase().replace(/\.(html?|md)$|%[\da-f]{2}|[^a-z\d]/g, "");

function unlikeness(wanted: string, name: string): number {
  const share = distance(wanted, name) / Math.max(wanted.length, name.length);
  const [shorter, longer] = [wanted, name].sort((a, b) => a.length - b.length);
  // A part of a name, as `query` is of `db.query`, is a fair guess however much is missing.
  return shorter.length > 3 && longer.includes(shorter) ? share * MOST_UNLIKE : share;
}

/** The pages that a wrong address may have been meant for, the likeliest first. */
export function nearestPages<Page extends { readonly href: string }>(path: string, pages: readonly Page[]): Page[] {
  const wanted = nameIn(path);
  return pages
    .map((page) => ({ page, share: unlikeness(wanted, nameIn(page.href)) }))
    .filter(({ share }) => share <= MOST_UNLIKE)
    .sort((a, b) => a.share - b.share)
    .slice(0, MOST)
    .map(({ page }) => page);
}
