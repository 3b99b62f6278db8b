import { escapeHtml } from "../../values/escape.ts";
import { Html } from "../../values/value.ts";
import type { Marker } from "./claim.ts";

/**
 * Reads a component's `children` from the page, where the server left them out of the saved props. They lie between the
 * comments `q(N` and `q)N`, which the result includes.
 */
export function childrenInPage(marker: Marker): Html | undefined {
  const mark = marker.saved?.[3];
  if (!mark) return;
  const comments = document.createTreeWalker(marker.parentNode as Node, NodeFilter.SHOW_COMMENT);
  comments.currentNode = marker;
  let node = comments.nextNode();
  while (node && node.nodeValue !== `q(${mark}`) node = comments.nextNode();
  let markup = "";
  for (let text = ""; node && text !== `<!--q)${mark}-->`; node = node.nextSibling) {
    const { data, outerHTML } = node as Text & Element;
    text = outerHTML ?? (node instanceof Comment ? `<!--${data}-->` : escapeHtml(data));
    markup += text;
  }
  return new Html(markup);
}
