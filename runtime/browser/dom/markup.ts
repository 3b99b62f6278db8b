import { escapeHtml } from "../../values/escape.ts";
import { Html } from "../../values/value.ts";
import { Lifetime } from "../run.ts";
import { type Code, watchingAll } from "../signals.ts";

/** Where a block's nodes go. */
export interface Place {
  parent: Node;
  /** New nodes go before this one. While resuming, it is the next of the server's nodes, and moves on. */
  next: Node | null;
  /** While resuming: the server's nodes from here on are someone else's. */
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
  /** Shows another value of the same origin, in the same nodes. */
  show(value: never): void;
  /** Ends all that it keeps running, and leaves its nodes where they are. */
  dispose(): void;
}

/** The code of a hole, attribute or prop, to be run again whenever what it read changes. */
export class Lazy {
  constructor(readonly code: Code) {}
}

export const lazy = (code: Code): Lazy => new Lazy(code);

/** An html value in the browser: not text, but what is needed to make its nodes or to bring them up to date. */
export abstract class Markup extends Html {
  /** The arms and view calls that it came through. */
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

/** As the server would write it, which `innerHTML` does not. */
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

/** Whether the nodes made for one may go on to show the other. */
export const isSameMarkup = (before: unknown, after: Markup): boolean =>
  before instanceof Markup && before.origin === after.origin && before.path === after.path && before.key === after.key;

export function nodesOf(block: Block): Node[] {
  const nodes = [block.first()];
  for (const last = block.last(); nodes.at(-1) !== last && nodes.at(-1)?.nextSibling; ) {
    nodes.push(nodes.at(-1)?.nextSibling as Node);
  }
  return nodes;
}

export function removeBlock(block: Block): void {
  block.dispose();
  for (const node of nodesOf(block)) (node as ChildNode).remove();
}
