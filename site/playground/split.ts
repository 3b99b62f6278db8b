import { find } from "../dom.ts";

const [LEAST, MOST] = [20, 80];
const KEY_STEPS: Record<string, number> = { ArrowLeft: -5, ArrowRight: 5 };

/** Lets the reader share the width between the editor and the panes, by dragging or with the arrow keys. */
export function handleSplit() {
  const [playground, handle] = [find(".playground"), find("#split")];
  const moveTo = (percent: number) => {
    const share = Math.round(Math.min(MOST, Math.max(LEAST, percent)));
    handle.ariaValueNow = String(share);
    playground.style.setProperty("--source-width", `${share}%`);
  };
  handle.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
  });
  handle.addEventListener("pointermove", ({ pointerId, clientX }) => {
    const { left, width } = playground.getBoundingClientRect();
    if (handle.hasPointerCapture(pointerId)) moveTo((100 * (clientX - left)) / width);
  });
  handle.addEventListener("keydown", ({ key }) => moveTo(Number(handle.ariaValueNow) + (KEY_STEPS[key] ?? 0)));
}
