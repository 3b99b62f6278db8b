import { defineRouteMiddleware } from "@astrojs/starlight/route-data";
import { addressOf } from "./address.ts";
import { allPages, type Page, pageAt } from "./contents.ts";

const linkTo = (page: Page | undefined) =>
  page && { type: "link" as const, label: page.title, href: page.href, isCurrent: false, badge: undefined, attrs: {} };

/** Adds what front matter does not say: a builtin's description, a page's neighbours and its Markdown copy. */
export const onRequest = defineRouteMiddleware(({ locals: { starlightRoute: route } }) => {
  const page = pageAt(route.id);
  if (!page) return;
  const place = allPages.indexOf(page);
  route.pagination = { prev: linkTo(allPages[place - 1]), next: linkTo(allPages[place + 1]) };
  route.head.push({
    tag: "link",
    attrs: { rel: "alternate", type: "text/markdown", href: addressOf(`${page.id}.md`) },
  });
  for (const { attrs } of route.head) {
    if (attrs?.name === "description" || attrs?.property === "og:description") attrs.content = page.description;
  }
  // The server adds the thread. Where there is none, thread.css hides this entry.
  route.toc?.items.push({ depth: 2, slug: "thread", text: "Thread", children: [] });
  // A reference page opens with its first section, so the first entry is better named for the builtin.
  const [top] = route.toc?.items ?? [];
  if (top && page.builtin) top.text = page.title;
});
