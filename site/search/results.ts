// Titles are matched here, so that a builtin's name comes first. Pagefind adds the pages that mention the words.

import { addressOf } from "../address.ts";
import { find, make } from "../dom.ts";
import { byTitle, type PageSummary } from "./rank.ts";

interface Pagefind {
  search(query: string): Promise<{ results: { data(): Promise<Mention> }[] }>;
}

interface Mention {
  readonly url: string;
  /** Escaped text, with `<mark>` around the words found. */
  readonly excerpt: string;
  readonly meta: { readonly title: string };
}

const MOST_TITLES = 8;
const MOST_MENTIONS = 12;

const input = find<HTMLInputElement>("#search input");
const list = find("#search-results");
const status = find("#search [role=status]");

const pages: Promise<PageSummary[]> = fetch(addressOf("pages.json")).then((answer) => answer.json());
const pagefind: Promise<Pagefind> = import(/* @vite-ignore */ addressOf("pagefind/pagefind.js"));

const option = (href: string, ...content: Node[]) => make("a", { href, role: "option", tabindex: "-1" }, ...content);

function titleOption({ id, title, signature, description }: PageSummary) {
  const name = make("b", {}, title);
  const heading = signature === null ? name : make("code", {}, name, signature);
  return option(addressOf(`${id}/`), heading, make("p", {}, description.replaceAll("`", "")));
}

function mentionOption({ url, meta, excerpt }: Mention) {
  const text = make("p");
  text.innerHTML = excerpt;
  return option(url, make("b", {}, meta.title), text);
}

const options = () => [...list.querySelectorAll("a")];
const selected = () => options().findIndex((each) => each.ariaSelected === "true");

function select(index: number) {
  options().forEach((each, place) => {
    each.id = `search-result-${place}`;
    each.ariaSelected = String(place === index);
    if (place === index) each.scrollIntoView({ block: "nearest" });
  });
  list.hidden = options().length === 0;
  input.ariaExpanded = String(!list.hidden);
  input.setAttribute("aria-activedescendant", options()[index]?.id ?? "");
}

async function search() {
  const query = input.value;
  const titles = byTitle(await pages, query).slice(0, MOST_TITLES);
  list.replaceChildren(...titles.map(titleOption));
  status.textContent = "";
  select(0);
  if (query.trim() === "") return;

  const { results } = await (await pagefind).search(query);
  const mentions = await Promise.all(results.slice(0, MOST_MENTIONS).map((result) => result.data()));
  if (query !== input.value) return;
  const shown = new Set(options().map((each) => each.pathname));
  list.append(...mentions.filter(({ url }) => !shown.has(url)).map(mentionOption));
  select(Math.max(0, selected()));
  if (list.hidden) status.textContent = `Nothing on this site matches "${query}".`;
}

function update() {
  search().catch(() => {
    status.textContent = "The search index did not load. Check your connection, and reload the page.";
  });
}

input.addEventListener("input", update);
input.addEventListener("keydown", (event) => {
  const { length } = options();
  if (event.key === "ArrowDown") select((selected() + 1) % length);
  else if (event.key === "ArrowUp") select((selected() + length - 1) % length);
  else if (event.key === "Enter" && !event.isComposing) options()[selected()]?.click();
  else return;
  event.preventDefault();
});
update();
