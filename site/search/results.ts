// The list under the search box, and the choice of one result by keyboard.

import { addressOf } from "../address.ts";
import { find, make } from "../dom.ts";
import type { Result } from "./rank.ts";

const input = find<HTMLInputElement>("#search input");
const list = find("#search-results");

function optionFor({ id, title, signature, heading, anchor, excerpt }: Result, place: number) {
  const href = addressOf(`${id}/${anchor && `#${anchor}`}`);
  const name = make("b", {}, title);
  return make(
    "a",
    { href, id: `search-result-${place}`, role: "option", tabindex: "-1" },
    make(
      "div",
      {},
      signature === null ? name : make("code", {}, name, !heading && signature),
      heading && ` › ${heading}`,
    ),
    make("p", {}, ...excerpt.map((run, index) => (index % 2 ? make("mark", {}, run) : run))),
  );
}

const options = () => [...list.querySelectorAll("a")];
const selected = () => options().findIndex((each) => each.ariaSelected === "true");

function select(index: number) {
  options().forEach((each, place) => {
    each.ariaSelected = String(place === index);
    if (place === index) each.scrollIntoView({ block: "nearest" });
  });
  input.setAttribute("aria-activedescendant", options()[index]?.id ?? "");
}

export function showResults(results: readonly Result[]): void {
  list.replaceChildren(...results.map(optionFor));
  list.hidden = results.length === 0;
  input.ariaExpanded = String(!list.hidden);
  select(0);
}

export function moveSelection(step: 1 | -1): void {
  const { length } = options();
  select((selected() + length + step) % length);
}

export const openSelected = (): void => options()[selected()]?.click();
