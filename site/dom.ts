type Child = Node | string | null | false;

/** Makes an element. Text is only ever added as text, and an attribute that is false or null is left out. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | boolean | null> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

export function find<Found extends HTMLElement = HTMLElement>(selector: string, within: ParentNode = document): Found {
  const found = within.querySelector<Found>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

export function button(label: string, onClick: () => void, look = ""): HTMLButtonElement {
  const element = make("button", { type: "button", class: `button ${look}` }, label);
  element.addEventListener("click", onClick);
  return element;
}

/** A button that shows only its icon. Screen readers and the tooltip give its label. */
export function iconButton(icon: string, label: string, onClick: () => void): HTMLButtonElement {
  const element = button("", onClick, `quiet bare icon-${icon}`);
  element.title = label;
  element.append(make("span", {}, label));
  return element;
}

export const messageOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.message : String(thrown));

/** A message's text, with what lies between backticks as code. */
export const withCode = (text: string): (Node | string)[] =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", {}, part) : part));
