import type { APIRoute } from "astro";
import { allPages, type Page } from "../contents.ts";
import { pageMarkdown } from "../page-markdown.ts";

export const getStaticPaths = () => allPages.map((page) => ({ params: { id: page.id }, props: { page } }));

export const GET: APIRoute<{ page: Page }> = ({ props }) => new Response(pageMarkdown(props.page));
