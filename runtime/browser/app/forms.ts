// In a frame whose sandbox lacks `allow-forms`, the browser fires no `submit` event, and the extension does not oblige
// a host to allow forms. So the frame fires the event itself, in every host alike, and no form is ever sent.

type Submitter = HTMLButtonElement | HTMLInputElement;

/** As in HTML, Enter submits a form with no submit button only if it has just one field of these types. */
const TYPED_IN = /^(text|search|url|tel|email|password|number|date|month|week|time|datetime-local)$/;

const isTypedIn = (target: unknown): target is HTMLInputElement =>
  target instanceof HTMLInputElement && TYPED_IN.test(target.type);

const isSubmitter = (element: Element | null): element is Submitter =>
  (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) &&
  (element.type === "submit" || element.type === "image");

function submit(form: HTMLFormElement, submitter: Submitter | null): void {
  if (!form.noValidate && !submitter?.formNoValidate && !form.reportValidity()) return;
  const proceeds = form.dispatchEvent(new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter }));
  if (proceeds && closesDialog(form, submitter)) form.closest("dialog")?.close(submitter?.value);
}

const closesDialog = (form: Element, submitter: Element | null) =>
  (submitter?.getAttribute("formmethod") ?? form.getAttribute("method")) === "dialog";

/** These listeners are on the window, so they run after the components' handlers. */
export function submitInFrame(): void {
  addEventListener("click", (event) => {
    const button = (event.target as Element).closest("button,input");
    if (event.defaultPrevented || !isSubmitter(button) || !button.form?.isConnected) return;
    event.preventDefault();
    submit(button.form, button);
  });
  // In a form that has a submit button, the browser turns Enter into a click on it.
  addEventListener("keypress", (event) => {
    const field = event.target;
    if (event.defaultPrevented || event.key !== "Enter" || !isTypedIn(field) || !field.form) return;
    const controls = [...field.form.elements];
    if (controls.some(isSubmitter) || controls.filter(isTypedIn).length > 1) return;
    event.preventDefault();
    submit(field.form, null);
  });
  addEventListener("submit", (event) => {
    if (!closesDialog(event.target as Element, event.submitter)) event.preventDefault();
  });
}
