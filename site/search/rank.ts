export interface PageSummary {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  /** Null for a page that is not a builtin's. */
  readonly signature: string | null;
}

/** Lower is better; -1 is no match. */
function closeness({ title }: PageSummary, wanted: string): number {
  const name = title.toLowerCase();
  return [
    name === wanted,
    name.replace(/[._]/g, " ") === wanted,
    name.endsWith(`.${wanted}`),
    name.startsWith(wanted),
    wanted.length > 2 && name.includes(wanted),
  ].indexOf(true);
}

/** The pages whose title fits the query, with a builtin of exactly that name first. */
export function byTitle(pages: readonly PageSummary[], query: string): PageSummary[] {
  const wanted = query
    .toLowerCase()
    .replace(/`|\(.*/g, "")
    .trim();
  if (wanted === "") return [];
  const isProse = (page: PageSummary) => Number(page.signature === null);
  return pages
    .map((page) => ({ page, rank: closeness(page, wanted) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || isProse(a.page) - isProse(b.page) || a.page.title.length - b.page.title.length)
    .map(({ page }) => page);
}
