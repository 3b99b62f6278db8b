// Shows what the build found out about a name in printed code, while the pointer rests on it or after a tap.

import { make, withCode } from "../dom.ts";

/** A line of Quillo, then sentences with names between backticks. */
export type HoverText = readonly [heading: string, text: string];

/** Long enough for the pointer to cross the code without raising a tip, and to travel from a name onto its tip. */
const DELAY_MS = 200;
const GAP = 6;

/** Above the name, where it hides nothing still to be read, unless the bars at the top are in the way. */
function place(tip: HTMLElement, name: HTMLElement) {
  const { left, top, bottom } = name.getBoundingClientRect();
  tip.style.left = "0";
  const barsEnd = document.querySelector("header")?.getBoundingClientRect().bottom ?? 0;
  const above = top - tip.offsetHeight - GAP;
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - GAP;
  tip.style.left = `${scrollX + Math.max(GAP, Math.min(left, furthest))}px`;
  tip.style.top = `${scrollY + (above > barsEnd ? above : bottom + GAP)}px`;
}

export function showHovers() {
  const table = document.getElementById("hovers");
  if (!table) return;
  const texts: HoverText[] = JSON.parse(table.textContent);
  const tip = make("div", { class: "hover-tip", role: "tooltip" });
  let timer: ReturnType<typeof setTimeout> | undefined;

  function show(name: HTMLElement | null) {
    if (!name?.isConnected) return tip.remove();
    const [heading, text] = texts[Number(name.dataset.hover)];
    tip.replaceChildren(
      make("pre", {}, heading),
      ...text.split("\n\n").map((each) => make("p", {}, ...withCode(each))),
    );
    document.body.append(tip);
    place(tip, name);
  }

  addEventListener("pointerover", ({ target }) => {
    clearTimeout(timer);
    if (!(target instanceof Element) || tip.contains(target)) return;
    timer = setTimeout(show, DELAY_MS, target.closest("[data-hover]"));
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && tip.remove());
}
