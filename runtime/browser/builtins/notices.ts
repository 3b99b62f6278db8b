import { toNumber } from "../../values/numbers.ts";
import type { Float, Int } from "../../values/value.ts";
import type { Run } from "../run.ts";
import { requireWaiting } from "../server-calls.ts";

/** The default styles are in a cascade layer, so that any rule of the page overrides them. */
const DEFAULT_STYLE = `@layer quillo{
.q-notices{--q-tone:#2457c5}
.q-notices .q-danger,.q-notices .q-error{--q-tone:#b3261e}
.q-notices .q-success{--q-tone:#1b6e3c}
.q-notices .q-warning{--q-tone:#8a5700}
.q-backdrop{position:fixed;inset:0;width:100%;height:100%;max-width:none;max-height:none;margin:0;padding:1rem;border:0;box-sizing:border-box;display:grid;place-items:center;background:#0007}
.q-backdrop::backdrop{background:none}
.q-dialog,.q-toast{box-sizing:border-box;width:min(24rem,100%);padding:1rem 1.25rem;border-radius:.5rem;background:Canvas;color:CanvasText;box-shadow:0 .25rem 1.5rem #0004;font:1rem/1.45 system-ui,sans-serif}
.q-notices .q-title{margin:0 0 .25rem;font-weight:600}
.q-notices .q-message{margin:0;white-space:pre-line;overflow-wrap:anywhere}
.q-actions{display:flex;justify-content:end;gap:.5rem;margin-top:1.25rem}
.q-ok,.q-cancel{padding:.45rem 1rem;border:1px solid #8888;border-radius:.375rem;background:none;color:inherit;font:inherit;cursor:pointer}
.q-ok{border-color:#0000;background:var(--q-tone);color:#fff;outline-offset:2px}
.q-toasts{position:fixed;right:1rem;bottom:1rem;z-index:2147483647;display:grid;gap:.5rem;width:min(24rem,100vw - 2rem)}
.q-toast{position:relative;padding-right:2.75rem;border-left:.25rem solid var(--q-tone)}
.q-close{position:absolute;top:.6rem;right:.5rem;width:2rem;height:2rem;border:0;background:none;color:inherit;font:inherit;cursor:pointer}
.q-close::before{content:"\\d7"}
}`;

let notices: HTMLElement | undefined;
let toasts: HTMLElement | undefined;
let lastQuestion: Promise<unknown> = /* @__PURE__ */ Promise.resolve();

function make(tag: string, className: string, attributes: Record<string, string>, ...children: (Node | string)[]) {
  const element = Object.assign(document.createElement(tag), { className });
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function container(): HTMLElement {
  if (!notices) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(DEFAULT_STYLE);
    document.adoptedStyleSheets = [sheet, ...document.adoptedStyleSheets];
    notices = make("div", "", {});
  }
  notices.className = `q-notices ${document.body.dataset.notices ?? ""}`.trim();
  if (!notices.isConnected) document.body.append(notices);
  return notices;
}

/** `q-open` comes after the first layout, so that a transition has something to start from. */
function reveal(...elements: HTMLElement[]): void {
  elements[0].getBoundingClientRect();
  for (const element of elements) element.classList.add("q-open");
}

interface NoticeOptions {
  readonly title?: string;
  readonly tone?: string;
  readonly ok?: string;
  readonly cancel?: string;
  readonly seconds?: Int | Float;
}

const toneClass = ({ tone }: NoticeOptions) => (tone ? ` q-${tone.replace(/\s+/g, "-")}` : "");

export function ask(ctx: Run, question: string, options: NoticeOptions = {}): Promise<boolean> {
  requireWaiting(ctx, "ask");
  const { title } = options;
  const ok = make("button", "q-ok", { type: "button" }, options.ok ?? "OK");
  const cancel = make("button", "q-cancel", { type: "button" }, options.cancel ?? "Cancel");
  const labels: Record<string, string> = title
    ? { "aria-labelledby": "q-title", "aria-describedby": "q-message" }
    : { "aria-labelledby": "q-message" };
  const dialog = make(
    "div",
    `q-dialog${toneClass(options)}`,
    { role: "dialog", "aria-modal": "true", ...labels },
    ...(title ? [make("p", "q-title", { id: "q-title" }, title)] : []),
    make("p", "q-message", { id: "q-message" }, question),
    make("div", "q-actions", {}, cancel, ok),
  );
  const answer = lastQuestion.then(() => putQuestion(dialog, ok, cancel, options.tone === "danger"));
  lastQuestion = answer;
  return answer;
}

function putQuestion(dialog: HTMLElement, ok: HTMLElement, cancel: HTMLElement, isDanger: boolean): Promise<boolean> {
  // A modal `dialog` element lies above the page's own dialogs, makes the rest inert, and gives the focus back.
  const backdrop = make("dialog", "q-backdrop", { role: "none" }, dialog) as HTMLDialogElement;
  container().append(backdrop);
  backdrop.showModal();
  (isDanger ? cancel : ok).focus();
  reveal(backdrop, dialog);
  return new Promise((resolve) => {
    const close = (answer: boolean) => {
      backdrop.close();
      backdrop.remove();
      resolve(answer);
    };
    // A drag that selects the question's text and ends outside it is no answer.
    let pressed: EventTarget | null = backdrop;
    backdrop.onpointerdown = (event) => {
      pressed = event.target;
    };
    backdrop.onclick = ({ target }) => {
      if (target === ok || target === cancel || (target === backdrop && pressed === backdrop)) close(target === ok);
    };
    backdrop.onclose = () => close(false);
    backdrop.onkeydown = (event) => {
      if (event.key !== "Tab") return;
      event.preventDefault();
      (document.activeElement === ok ? cancel : ok).focus();
    };
  });
}

const DEFAULT_SECONDS = 4;

export function notify(_ctx: Run, message: string, options: NoticeOptions = {}): null {
  const { title } = options;
  const seconds = toNumber(options.seconds ?? DEFAULT_SECONDS);
  const close = make("button", "q-close", { type: "button", "aria-label": "Close" });
  const toast = make(
    "div",
    `q-toast${toneClass(options)}`,
    { role: "status" },
    ...(title ? [make("p", "q-title", {}, title)] : []),
    make("p", "q-message", {}, message),
    close,
  );
  toasts ??= make("div", "q-toasts", { "aria-live": "polite" });
  if (toasts.parentNode !== container()) container().append(toasts);
  toasts.append(toast);
  reveal(toast);
  close.onclick = () => toast.remove();
  if (seconds > 0 && seconds < 2 ** 21) setTimeout(() => toast.remove(), seconds * 1000);
  return null;
}
