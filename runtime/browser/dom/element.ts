import type { Lifetime } from "../run.ts";
import { AttributePart, type Binder } from "./attribute-part.ts";
import { classWords, setAttribute } from "./attributes.ts";
import { claimNode, claimText, dropUnclaimed } from "./claim.ts";
import { type Block, Markup, type Place, placeIn } from "./markup.ts";
import { type Part, Slot } from "./slot.ts";

/** The static form of an element. A number in it is an index into the `values` of the `ElementMarkup`. */
export type Template = [
  tag: string,
  fixed: [name: string, text: string][],
  computed: [binder: Binder, name: string, value: number][],
  children: (string | number | Template)[],
  /** How many children must be visited, from the first, to reach every one with a computed part. */
  reach: number,
];

class ElementMarkup extends Markup {
  constructor(
    template: Template,
    readonly values: readonly unknown[],
    key: unknown,
  ) {
    super(template, key);
  }

  build(place: Place): Block {
    return new ElementBlock(place, this.origin as Template, this.values);
  }
}

export const element = (template: Template, values: readonly unknown[], key?: unknown): Markup =>
  new ElementMarkup(template, values, key);

class ElementBlock implements Block {
  private readonly parts: Part[] = [];
  private readonly root: Element;

  constructor(
    place: Place,
    template: Template,
    private values: readonly unknown[],
  ) {
    this.root = this.put(place, template);
  }

  first(): Node {
    return this.root;
  }

  last(): Node {
    return this.root;
  }

  show({ values }: ElementMarkup): void {
    const before = this.values;
    this.values = values;
    this.parts.forEach((part, index) => void (values[index] === before[index] || part.show(values[index])));
  }

  dispose(): void {
    for (const part of this.parts) part.dispose();
  }

  private put(place: Place, template: Template): Element {
    const tag = template[0].toLowerCase();
    const fits = (node: Node) => (node as Element).localName?.toLowerCase() === tag;
    const claimed = place.resuming && claimNode<Element>(place, fits, tag === "tr");
    if (claimed) return this.resume(claimed, template, place.component);
    const made = modelOf(template, namespaceIn(place.parent)).cloneNode(true) as Element;
    this.wire(made, template, place);
    return place.parent.insertBefore(made, place.next);
  }

  private resume(element: Element, template: Template, component: Lifetime): Element {
    const [, fixed, , children] = template;
    for (const [name, text] of fixed) {
      if (name === "class") element.classList.add(...classWords(text));
      else if (name !== "style" || !element.hasAttribute(name)) setAttribute(element, name, text);
    }
    const inside = placeIn(element, element.firstChild, component, true);
    for (const child of children) {
      if (typeof child === "string") claimText(inside, child);
      else if (typeof child === "number") this.start(child, new Slot(inside));
      else this.put(inside, child);
    }
    if (children.length > 0) dropUnclaimed(inside);
    this.bind(element, template, inside);
    return element;
  }

  private wire(element: Element, template: Template, { component }: Place): void {
    const place = placeIn(element, null, component);
    const children = template[3];
    let node: Node | null = null;
    for (let index = 0; index < template[4]; index++) {
      node = (node ? node.nextSibling : element.firstChild) as Node;
      const child = children[index];
      if (typeof child === "number") this.start(child, new Slot(place, node as Text));
      else if (typeof child !== "string") this.wire(node as Element, child, place);
    }
    this.bind(element, template, place);
  }

  /**
   * Binds the computed attributes. Call it after the children are in place, since a select's value needs its options.
   */
  private bind(element: Element, template: Template, { component, resuming }: Place): void {
    for (const [binder, name, index] of template[2]) {
      this.start(index, new AttributePart(binder, element, name, component, resuming));
    }
  }

  private start(index: number, part: Part): void {
    this.parts[index] = part;
    part.show(this.values[index]);
  }
}

const SPACES = "http://www.w3.org/";
const HTML = `${SPACES}1999/xhtml`;

const namespaceIn = (parent: Node) => (parent.nodeName !== "foreignObject" && (parent as Element).namespaceURI) || HTML;

const models = /* @__PURE__ */ new WeakMap<Template, Record<string, Element>>();

/** The element that a template's instances are cloned from. It is built node by node, so no parser rearranges it. */
function modelOf(template: Template, outerNamespace: string): Element {
  const known = models.get(template) ?? {};
  if (known[outerNamespace]) return known[outerNamespace];
  const [tag, fixed, , children] = template;
  const namespace = tag === "svg" ? `${SPACES}2000/svg` : tag === "math" ? `${SPACES}1998/Math/MathML` : outerNamespace;
  const model = document.createElementNS(namespace, tag);
  for (const [name, text] of fixed) setAttribute(model, name, text);
  for (const child of children) {
    if (typeof child === "object") model.append(modelOf(child, namespaceIn(model)).cloneNode(true));
    else model.append(typeof child === "string" ? child : "");
  }
  models.set(template, { ...known, [outerNamespace]: model });
  return model;
}
