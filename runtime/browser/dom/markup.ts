import { escapeHtml } from "../../values/escape.ts";
import { Html } from "../../values/value.ts";
import { Lifetime } from "../run.ts";
import { type Code, watchingAll } from "../signals.ts";

/** Where a block's nodes go. */
export interface Place {
  parent: Node;
  /** New nodes go before this one. While resuming, it is the next of the server's nodes, and moves on. */
  next: Node | null;
  /** While resuming, the first node that belongs to another component and must not be claimed. */
  limit: Node | null;
  resuming: boolean;
  /** The component that the nodes are in. */
  component: Lifetime;
}

export const placeIn = (parent: Node, next: Node | null, component: Lifetime, resuming = false): Place => ({
  parent,
  next,
  limit: null,
  resuming,
  component,
});

/** One or more neighbouring nodes that show a value. */
export interface Block {
  first(): Node;
  last(): Node;
  /** Updates the nodes to show another value from the same template or component. */
  show(value: never): void;
  /** Stops the block's effects and timers. Its nodes stay in the page. */
  dispose(): void;
}

/** The code of a hole, attribute or prop, to be run again whenever what it read changes. */
export class Lazy {
  constructor(readonly code: Code) {}
}

export const lazy = (code: Code): Lazy => new Lazy(code);

/** An html value in the browser. It holds no text: it describes how to create its nodes, or update existing ones. */
export abstract class Markup extends Html {
  /** The tags that `through` added: the branches and view calls that produced this markup. */
  path = "";

  constructor(
    /** The template or component that it is made from. */
    readonly origin: unknown,
    public key?: unknown,
  ) {
    super("");
  }

  abstract build(place: Place): Block;

  // @ts-expect-error The text is seldom asked for, so here it is worked out on demand.
  override get markup(): string {
    const holder = document.createElement("div");
    watchingAll(() => this.build(placeIn(holder, null, new Lifetime())).dispose());
    return textInside(holder);
  }

  override set markup(_ignored: string) {}
}

/** Serialises the node's children exactly as the server would. `innerHTML` quotes and escapes differently. */
function textInside(parent: Node): string {
  let text = "";
  for (const node of parent.childNodes) {
    if (node instanceof Text) text += escapeHtml(node.data);
    if (!(node instanceof Element)) continue;
    text += `<${node.localName}`;
    for (const { name, value } of node.attributes) {
      text += node[name as never] === true && !value ? ` ${name}` : ` ${name}="${escapeHtml(value)}"`;
    }
    text += node.outerHTML.endsWith(`</${node.localName}>`) ? `>${textInside(node)}</${node.localName}>` : ">";
  }
  return text;
}

/** Whether the nodes that were made for `before` may be reused for `after`. */
export const isSameMarkup = (before: unknown, after: Markup): boolean =>
  before instanceof Markup && before.origin === after.origin && before.path === after.path && before.key === after.key;

/** The siblings from `first` up to `end`, which is left out. */
export function nodesUpTo(first: Node | null, end: Node | null): ChildNode[] {
  const nodes: ChildNode[] = [];
  for (let node = first; node && node !== end; node = node.nextSibling) nodes.push(node as ChildNode);
  return nodes;
}

export const nodesOf = (block: Block): ChildNode[] => nodesUpTo(block.first(), block.last().nextSibling);

export function removeBlock(block: Block): void {
  block.dispose();
  for (const node of nodesOf(block)) node.remove();
}
