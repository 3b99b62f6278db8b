// Shows what the build found out about a name in printed code, while the pointer or the focus rests on it, or after a tap.

import { make, withCode } from "../dom.ts";

/** A line of Quillo, then sentences with names between backticks. */
export type HoverText = readonly [heading: string, text: string];

/** Long enough for the pointer to cross the code without raising a tip, and to travel from a name onto its tip. */
const DELAY_MS = 200;
const GAP = 6;

const NAME = "[data-hover]";
const HINT: HoverText = ["", "Press `Enter` to have the names explained, and the arrow keys to move between them."];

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

/** The name that a key leads to from another in the same block. */
function nameAfter(key: string, from: HTMLElement, names: HTMLElement[]): HTMLElement | undefined {
  const at = names.indexOf(from);
  const { top, bottom } = from.getBoundingClientRect();
  const middleOf = (name: HTMLElement) => name.getBoundingClientRect().top + name.offsetHeight / 2;
  if (key === "ArrowRight") return names[at + 1] ?? from;
  if (key === "ArrowLeft") return names[at - 1] ?? from;
  if (key === "ArrowDown") return names.find((name) => middleOf(name) > bottom) ?? from;
  if (key === "ArrowUp") return names.findLast((name) => middleOf(name) < top) ?? from;
  if (key === "Home") return names[0];
  return key === "End" ? names.at(-1) : undefined;
}

/** A block is one stop for Tab, however many names it has. Enter steps into it, and Escape steps out. */
function moveFocus(event: KeyboardEvent) {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const block = target.closest("pre");
  if (!block) return;
  if (key === "Escape") return block.focus({ preventScroll: true });
  const names = [...block.querySelectorAll<HTMLElement>(NAME)];
  const next = target === block ? key === "Enter" && names[0] : nameAfter(key, target, names);
  if (!next) return;
  event.preventDefault();
  next.tabIndex = -1;
  next.focus();
}

export function showHovers() {
  const table = document.getElementById("hovers");
  if (!table) return;
  const texts: HoverText[] = JSON.parse(table.textContent);
  const tip = make("div", { id: "hover-tip", class: "hover-tip", role: "tooltip" });
  let described: HTMLElement | null = null;
  let timer: ReturnType<typeof setTimeout> | undefined;

  /** `subject` is a name, or a block of code that has names. */
  function show(subject: HTMLElement | null) {
    clearTimeout(timer);
    described?.removeAttribute("aria-describedby");
    described = subject;
    if (!subject?.isConnected) return tip.remove();
    const [heading, text] = subject.matches(NAME) ? texts[Number(subject.dataset.hover)] : HINT;
    tip.replaceChildren(
      make("pre", {}, heading),
      ...text.split("\n\n").map((each) => make("p", {}, ...withCode(each))),
    );
    document.body.append(tip);
    subject.setAttribute("aria-describedby", tip.id);
    place(tip, subject);
  }

  addEventListener("pointerover", ({ target }) => {
    clearTimeout(timer);
    if (!(target instanceof Element) || tip.contains(target)) return;
    const name = target.closest<HTMLElement>(NAME);
    // Moving the focus may scroll the page under a resting pointer, which must not take the focused name's tip away.
    if (name || !described?.matches(":focus-visible")) timer = setTimeout(show, DELAY_MS, name);
  });
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.matches(":focus-visible")) return;
    // The wait is for the browser to scroll it into view.
    if (target.matches(`${NAME}, pre:has(${NAME})`)) timer = setTimeout(() => show(target));
  });
  addEventListener("focusout", ({ target }) => target === described && show(null));
  addEventListener("keydown", (event) => {
    moveFocus(event);
    if (event.key === "Escape") show(null);
  });
}
