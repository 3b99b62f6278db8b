import { mapFrom } from "../values/map.ts";
import type { Value } from "../values/value.ts";
import { fromPage } from "./page-objects.ts";

type Control = HTMLInputElement;

function formFields(form: HTMLFormElement | null, submitter: HTMLElement | null | undefined): Value {
  if (!form) return null;
  const entries = [...new FormData(form, submitter)];
  return mapFrom(entries.map(([name, value]) => [name, typeof value === "string" ? value : value.name]));
}

/**
 * The map that a handler gets. It has `value`, `checked` and `form`, then the event's own fields, then the element's.
 */
export function eventMap(event: Event, listener: HTMLElement): Value {
  // Events bubble, so a form's handler also gets the changes of its fields. `value` is then that of the field.
  const target = event.target as Element;
  const control = (target.matches?.("input,select,textarea") ? target : listener) as Control;
  const isControl = control.matches("input,select,textarea,button,option,output") || control.localName.includes("-");
  const form = listener instanceof HTMLFormElement ? listener : (control.form ?? listener.closest("form"));
  const own: Record<string, () => unknown> = {
    value: () =>
      control instanceof HTMLSelectElement && control.multiple
        ? [...control.selectedOptions].map((option) => option.value)
        : isControl
          ? control.value
          : null,
    checked: () => control.checked === true,
    form: () => formFields(form, (event as SubmitEvent).submitter),
    // The browser clears `currentTarget` once the handler first waits, so keep our own.
    currentTarget: () => listener,
  };
  const holderOf = (key: string | symbol) => (key in event ? event : control) as unknown as Record<typeof key, unknown>;
  const fields = new Proxy(event, {
    has: (_, key) => Object.hasOwn(own, key) || key in event || key in control,
    get(_, key) {
      if (Object.hasOwn(own, key)) return own[key as string]();
      const found = holderOf(key)[key];
      return typeof found === "function" ? found.bind(holderOf(key)) : found;
    },
    set: (_, key, value) => Reflect.set(holderOf(key), key, value),
  });
  return fromPage(fields, event);
}
