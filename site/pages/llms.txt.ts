import { groups, guides, type Page, project, type Section } from "../contents.ts";
import { INTRODUCTION, markdownAddress } from "../page-markdown.ts";

const line = (page: Page) => `- [${page.title}](${markdownAddress(page)}): ${page.description}\n`;
const list = ({ label, pages }: Section) => `## ${label}\n\n${pages.map(line).join("")}`;

export function GET() {
  const sections = [
    { label: "Guides", pages: guides.flatMap((section) => section.pages) },
    ...groups.map((group) => ({ ...group, label: `Reference: ${group.label}` })),
    project,
  ];
  return new Response([INTRODUCTION, ...sections.map(list)].join("\n"));
}
