import type { APIRoute } from "astro";
import { allPages, type Page, pageAt } from "../contents.ts";
import { pageMarkdown } from "../page-markdown.ts";

export const getStaticPaths = () =>
  [pageAt("index") ?? [], allPages].flat().map((page) => ({ params: { id: page.id }, props: { page } }));

export const GET: APIRoute<{ page: Page }> = ({ props }) => new Response(pageMarkdown(props.page));
