import { holeText } from "../../values/errors.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { Html, type Value } from "../../values/value.ts";
import { type Lifetime, report } from "../run.ts";
import { Effect } from "../signals.ts";
import { claimText, insertText } from "./claim.ts";
import { Items } from "./list.ts";
import { type Block, isSameMarkup, Lazy, Markup, type Place, placeIn, removeBlock } from "./markup.ts";
import { RawMarkup } from "./raw.ts";

/** A hole or an attribute in the page. It is given either a value, or a `Lazy` whose code keeps it up to date. */
export abstract class Part extends Effect {
  show(value: unknown): void {
    if (value instanceof Lazy) {
      this.code = value.code;
      this.run();
    } else {
      if (this.deps) this.release();
      this.apply(value);
    }
  }
}

function asMarkup(value: unknown): Markup | undefined {
  if (typeof value !== "object") return;
  if (value instanceof Markup) return value;
  if (value instanceof Html) return new RawMarkup(value.markup);
  if (isList(value)) return new Items(itemsOf(value));
}

/** The text that a hole shows. An error value is logged and shows nothing, like any other failure in a hole. */
function childText(value: unknown): string {
  if (value === null || typeof value === "boolean" || typeof value === "function") return "";
  try {
    return holeText(value as Value, null);
  } catch (thrown) {
    report(thrown);
    return "";
  }
}

/**
 * A hole among an element's children. It owns one text node, which holds its text, or is empty and follows its markup.
 */
export class Slot extends Part implements Block {
  private markup: Markup | undefined;
  private content: Block | undefined;
  private text = "";
  private readonly component: Lifetime;

  /** With no `node`, the slot creates or claims one at `place` when it gets its first value. */
  constructor(
    private place: Place,
    private node?: Text,
  ) {
    super();
    this.component = place.component;
  }

  protected override apply(value: unknown): void {
    const markup = asMarkup(value);
    const text = markup ? "" : childText(value);
    const { node, content, place } = this;
    if (!node) {
      this.content = markup?.build(place);
      this.node = (place.resuming ? claimText : insertText)(place, text);
    } else if (markup && isSameMarkup(this.markup, markup)) {
      if (markup !== this.markup) content?.show(markup as never);
    } else {
      this.content = this.markup = undefined;
      if (content) removeBlock(content);
      if (text !== this.text) node.data = text;
      this.content = markup?.build(placeIn(node.parentNode as Node, node, this.component));
    }
    this.markup = markup;
    this.text = text;
  }

  first(): Node {
    return this.content ? this.content.first() : this.last();
  }

  last(): Node {
    return this.node as Text;
  }

  override dispose(): void {
    super.dispose();
    this.content?.dispose();
  }
}

export function slotAt(place: Place, value: unknown): Slot {
  const slot = new Slot(place);
  slot.show(value);
  return slot;
}
