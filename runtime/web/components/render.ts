// What emitted code calls to render a component on the server.

import type { Context } from "../../context/context.ts";
import { andThen } from "../../context/waiting.ts";
import { controlText } from "../../values/attributes.ts";
import { escapeHtml } from "../../values/escape.ts";
import { isList, itemsOf } from "../../values/list.ts";
import { childMarkup } from "../../values/markup.ts";
import { type Eventually, type Fn, Html, type Mask, type Value } from "../../values/value.ts";
import { writeWire } from "../../values/wire.ts";
import { writeOutcome } from "./calls.ts";
import { mention, partsIn, wrapComponent } from "./markers.ts";
import { callText, digestOf, Tickets } from "./reading.ts";

/** One component being rendered, and what the browser needs in order to resume it. */
export class Rendering {
  /** For the body. */
  readonly ctx: Context;
  private readonly states: string[] = [];
  private props = "";
  private mentions = "";

  /** `given` has the props that were passed, before any default. */
  constructor(
    outer: Context,
    private readonly id: string,
    private readonly name: string,
    given: readonly (readonly [string, Value | undefined])[],
  ) {
    this.ctx = outer.rendering ? outer : Object.assign(outer.child(), { rendering: true });
    if (outer.rendering) return;
    const props = given.flatMap(([prop, value]) => (value === undefined ? [] : [this.writeProp(prop, value)]));
    this.props = `,{${props}}`;
  }

  private writeProp(prop: string, value: Value): string {
    const what = `the prop \`${prop}\` of the outermost component \`${this.name}\``;
    const isChildren = prop === "children";
    if (isChildren && value instanceof Html) this.mentions = [...partsIn(value.markup)].map(mention).join("");
    return `${JSON.stringify(prop)}:${writeWire(value, what, this.ctx.mask, isChildren)}`;
  }

  /** Saves a state's first value, and gives it back. */
  state(name: string, value: Value, allowsHtml = false): Value {
    this.states.push(writeWire(value, `the state \`${name}\` of \`${this.name}\``, this.ctx.mask, allowsHtml));
    return value;
  }

  live(name: string, loaderName: string, loader: Fn, args: Value[]): Eventually<Value> {
    const ctx = this.ctx.child();
    const written = writeWire(args, `each argument of \`${loaderName}\``, ctx.mask);
    const [ticket, reading] = ctx.program.state(Tickets).issue(callText(ctx, loaderName, written));
    ctx.follow = reading.follow;
    ctx.ignoresReads = false;
    return andThen(loader(ctx, ...args), (value) => {
      // The outcome is written here only to be compared, so a private error in it is not logged a second time.
      ctx.mask &&= () => {};
      const digest = digestOf(ctx.program, writeOutcome(ctx, loaderName, value));
      this.state(name, value, true);
      this.states.push(JSON.stringify([written, ticket, digest]));
      return value;
    });
  }

  finish(result: Value): Html {
    const markup = childMarkup(result, this.ctx.mask) + this.mentions;
    return new Html(wrapComponent(this.id, `[${this.states}]${this.props}`, markup));
  }
}

/** A server fn is server code, whoever calls it. */
export const outsideRendering = (ctx: Context): Context =>
  ctx.rendering ? Object.assign(ctx.child(), { rendering: false }) : ctx;

/** For a view whose style has no element of its own to be noticed by. */
export const withStyleMark = (result: Value, id: string, mask: Mask): Value =>
  result instanceof Html || result === null || isList(result)
    ? new Html(mention(id) + childMarkup(result, mask))
    : result;

const OPTION = /<option((?: [^\s=>]+(?:="[^"]*")?)*)>([\s\S]*?)<\/option>/g;
const ATTRIBUTE = / ([^\s=>]+)(?:="([^"]*)")?/g;

/** A select's children, with `selected` on the first option that has the value; for a list, on one for each item. */
export function selectOptions(markup: string, value: Value, mask: Mask): string {
  const values = isList(value) ? itemsOf(value) : [value];
  const wanted = new Set(values.map((item) => escapeHtml(controlText(item, mask))));
  return markup.replace(OPTION, (_, written: string, content: string) => {
    const attributes = [...written.matchAll(ATTRIBUTE)].filter(([, name]) => name !== "selected");
    const own = attributes.find(([, name]) => name === "value");
    const label = () =>
      content
        .replace(/<[^>]*>/g, "")
        .replace(/[ \t\n]+/g, " ")
        .trim();
    const selected = wanted.delete(own ? (own[2] ?? "") : label()) ? " selected" : "";
    return `<option${attributes.map(([text]) => text).join("")}${selected}>${content}</option>`;
  });
}

/** A textarea's children. The parser drops a line break that comes first, so that one is doubled. */
export const textareaContent = (value: Value, mask: Mask): string =>
  escapeHtml(controlText(value, mask)).replace(/^\n/, "\n\n");
