import { allPages } from "../contents.ts";
import { INTRODUCTION, pageMarkdown } from "../page-markdown.ts";

export const GET = () => new Response([INTRODUCTION, ...allPages.map(pageMarkdown)].join("\n"));
