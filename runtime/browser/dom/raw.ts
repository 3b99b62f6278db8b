import { claimNode, claimText, insertText, readMarkers } from "./claim.ts";
import { resumeOutermost } from "./component.ts";
import { type Block, Markup, type Place } from "./markup.ts";

/**
 * Html that exists only as a string: the result of `raw`, or `children` from the server. It may contain components to
 * resume.
 */
export class RawMarkup extends Markup {
  build(place: Place): Block {
    const { parent } = place;
    const isForeign = parent instanceof SVGElement && parent.localName !== "foreignObject";
    const template = document.createElement("template");
    template.innerHTML = isForeign ? `<svg>${this.origin}</svg>` : (this.origin as string);
    const parsed = isForeign ? (template.content.firstChild as Node) : template.content;
    const start = insertText(place, "");
    for (const node of [...parsed.childNodes]) {
      if (!place.resuming) place.parent.insertBefore(node, place.next);
      else if (node instanceof Text) claimText(place, node.data);
      else if (!claimTwin(place, node)) place.parent.insertBefore(node, place.next);
    }
    const end = insertText(place, "");
    const isInside = (node: Node) =>
      start.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING &&
      end.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_PRECEDING;
    const hasComponents = (this.origin as string).includes("<!--q[");
    const components = hasComponents ? resumeOutermost(readMarkers(place.parent).filter(isInside)) : [];
    return {
      first: () => start,
      last: () => end,
      show() {},
      dispose() {
        for (const component of components) component.dispose();
      },
    };
  }
}

function claimTwin(place: Place, node: Node): Node | undefined {
  const { next } = place;
  if (node instanceof Comment && next instanceof Comment) {
    place.next = next.nextSibling;
    return next;
  }
  return claimNode(place, (other) => other.nodeName === node.nodeName, node.nodeName === "TR");
}
