// Resuming: each piece of markup takes the server's next node for its own, and mends only what differs.

import type { Value, ValueMap } from "../../values/value.ts";
import { parseWire } from "../../values/wire.ts";
import type { Place } from "./markup.ts";

/** The comment before a component's nodes. Only an outermost component has props in it. */
export interface Marker extends Comment {
  saved?: [component: string, states: Value[], props?: ValueMap, childrenMark?: number];
  end?: Comment;
}

/** Reads and pairs the markers under a node. Gives those of outermost components. */
export function readMarkers(root: Node): Marker[] {
  const comments = document.createTreeWalker(root, NodeFilter.SHOW_COMMENT);
  const open: Marker[] = [];
  const all: Marker[] = [];
  while (comments.nextNode()) {
    const comment = comments.currentNode as Marker;
    if (comment.data.startsWith("q[")) {
      comment.saved = parseWire(comment.data.slice(1)) as Marker["saved"];
      open.push(comment);
      all.push(comment);
    } else if (comment.data === "/q" && open.length > 0) {
      (open.pop() as Marker).end = comment;
    }
  }
  for (const marker of all.reverse()) {
    const parent = marker.end?.parentNode;
    // The parser may have closed a `p` round the first comment, or opened a `tbody` or `body` only after it.
    let beside: Node | null = marker;
    while (beside && beside.parentNode !== parent) beside = beside.parentNode;
    if (!beside) parent?.prepend(marker);
    else if (beside !== marker) (beside as Element).after(marker);
  }
  return all.reverse().filter((marker) => marker.end && marker.saved?.[2]);
}

/** Finds the next of the server's nodes that fits, and moves the place past it. */
export function claimNode<T extends Node>(
  place: Place,
  fits: (node: Node) => unknown,
  mayBeRow: boolean,
): T | undefined {
  const { parent, next } = place;
  if (mayBeRow && next?.nodeName === "TBODY" && next.firstChild && fits(next.firstChild)) {
    place.parent = next;
    place.next = next.firstChild;
  } else if (!next && !mayBeRow && parent.nodeName === "TBODY" && parent.nextSibling && fits(parent.nextSibling)) {
    place.parent = parent.parentNode as Node;
    place.next = parent.nextSibling;
  }
  for (let node = place.next; node && node !== place.limit; node = ((node as Marker).end ?? node).nextSibling) {
    if (!fits(node)) continue;
    // Taking a node out of the page, even to put it back, would cost it its focus: what lay before it moves instead.
    const end = (node as Marker).end ?? node;
    const passed = nodesUpTo(place.next, node);
    if (!isShell(place.parent)) (end as ChildNode).after(...passed);
    place.next = end.nextSibling;
    return node as T;
  }
}

export function claimText(place: Place, text: string): Text {
  const node = place.next;
  if (text && node instanceof Text) {
    // The parser joins neighbouring texts into one node.
    if (!node.data.startsWith(text)) node.data = text;
    else if (node.length > text.length) node.splitText(text.length);
    place.next = node.nextSibling;
    return node;
  }
  return insertText(place, text);
}

export function insertText(place: Place, text: string): Text {
  const node = new Text(text);
  if (place.parent !== document) place.parent.insertBefore(node, place.next);
  return node;
}

/** Removes the server's nodes that nothing claimed. */
export function dropUnclaimed(place: Place): void {
  if (place.limit || !isShell(place.parent)) for (const node of nodesUpTo(place.next, place.limit)) node.remove();
}

/** Scripts, extensions and Quillo itself add nodes to these. */
const isShell = (node: Node) => node === document || /^(HTML|HEAD|BODY)$/.test(node.nodeName);

function nodesUpTo(first: Node | null, end: Node | null): ChildNode[] {
  const nodes: ChildNode[] = [];
  for (let node = first; node && node !== end; node = node.nextSibling) nodes.push(node as ChildNode);
  return nodes;
}
