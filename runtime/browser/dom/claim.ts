// Resuming, which other frameworks call hydration. Each piece of markup claims the next matching node that the server
// rendered, and corrects only what differs.

import type { Value, ValueMap } from "../../values/value.ts";
import { parseWire } from "../../values/wire.ts";
import { nodesUpTo, type Place } from "./markup.ts";

/**
 * The comment that the server writes before a component's nodes, with its saved states. Only an outermost component has
 * props there.
 */
export interface Marker extends Comment {
  saved?: [component: string, states: Value[], props?: ValueMap, childrenMark?: number];
  end?: Comment;
}

/**
 * Parses each marker under the node, and pairs it with its closing comment. Gives the markers of outermost components.
 */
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
    // Make the two comments siblings. The HTML parser may have left the first inside a `p` that it closed, or outside a
    // `tbody` or `body` that it added.
    let beside: Node | null = marker;
    while (beside && beside.parentNode !== parent) beside = beside.parentNode;
    if (!beside) parent?.prepend(marker);
    else if (beside !== marker) (beside as Element).after(marker);
  }
  return all.reverse().filter((marker) => marker.end && marker.saved?.[2]);
}

/**
 * Finds the next server-rendered node that `fits`, and advances `place` past it. `mayBeRow` allows for a `tbody` that
 * the parser added.
 */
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
    // Moving the claimed node would lose its focus, so the nodes that were skipped are moved behind it instead.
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

/**
 * The document, `html`, `head` and `body`. Scripts and extensions add nodes to these, so unclaimed nodes there are left
 * alone.
 */
const isShell = (node: Node) => node === document || /^(HTML|HEAD|BODY)$/.test(node.nodeName);
