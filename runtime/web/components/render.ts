// What emitted code calls to render a component on the server.

import type { Context } from "../../context/context.ts";
import { andThen } from "../../context/waiting.ts";
import { controlText } from "../../values/attributes.ts";
import { escapeHtml } from "../../values/escape.ts";
import { keepDeclared } from "../../values/keep-declared.ts";
import { isList, itemsOf, oneOrMany } from "../../values/list.ts";
import { entriesOf, isMap, mapFrom, valuesOf } from "../../values/map.ts";
import { childMarkup } from "../../values/markup.ts";
import type { Type } from "../../values/types.ts";
import {
  ErrorValue,
  type Eventually,
  type Fn,
  Html,
  type Mask,
  type Value,
  visiblePayload,
} from "../../values/value.ts";
import { writeWire } from "../../values/wire.ts";
import { writeOutcome } from "./calls.ts";
import { markChildren, mention, partsIn, wrapComponent } from "./markers.ts";
import { callText, digestOf, Tickets, ticketText } from "./reading.ts";

/** One component being rendered, and what the browser needs in order to resume it. */
export class Rendering {
  /** The context that the component's body runs in. */
  readonly ctx: Context;
  private readonly states: string[] = [];
  /** Null unless it is outermost: an inner component gets its props from the code of the one around it. */
  private readonly props: string[] | null;
  private children: Html | undefined;

  constructor(
    outer: Context,
    private readonly id: string,
    private readonly name: string,
  ) {
    this.ctx = outer.rendering ? outer : Object.assign(outer.child(), { rendering: true });
    this.props = outer.rendering ? null : [];
  }

  /** Saves a prop as it was passed, before any default, less the fields outside `type`. Gives what the browser will get. */
  prop(name: string, given: Value | undefined, type: Type | null): Value | undefined {
    if (given === undefined || !this.props) return given;
    const value = withoutPrivateErrors(type ? keepDeclared(type, given) : given, this.ctx.mask);
    if (name === "children" && value instanceof Html) this.children = value;
    else this.props.push(this.writeProp(name, value));
    return value;
  }

  private writeProp(name: string, value: Value): string {
    const what = `the prop \`${name}\` of the outermost component \`${this.name}\``;
    return `${JSON.stringify(name)}:${writeWire(value, what, this.ctx.mask, name === "children")}`;
  }

  /** Saves a state's first value, and gives it back. */
  state(name: string, value: Value, allowsHtml = false): Value {
    this.states.push(writeWire(value, `the state \`${name}\` of \`${this.name}\``, this.ctx.mask, allowsHtml));
    return value;
  }

  live(name: string, loaderName: string, loader: Fn, args: Value[]): Eventually<Value> {
    const ctx = this.ctx.child();
    const written = writeWire(args, `each argument of \`${loaderName}\``, ctx.mask);
    const [ticket, reading] = ctx.program.state(Tickets).issue(ticketText(ctx, callText(ctx, loaderName, written)));
    ctx.follow = reading.follow;
    ctx.ignoresReads = false;
    return andThen(loader(ctx, ...args), (value) => {
      const digest = digestOf(ctx.program, writeOutcome(ctx, loaderName, value));
      this.state(name, value, true);
      this.states.push(JSON.stringify([written, ticket, digest]));
      return value;
    });
  }

  finish(result: Value): Html {
    const { children, props } = this;
    let markup = childMarkup(result, this.ctx.mask);
    const marked = children && markChildren(markup, children.markup);
    if (marked) markup = marked;
    else if (children) {
      props?.push(this.writeProp("children", children));
      markup += [...partsIn(children.markup)].map(mention).join("");
    }
    const saved = [`[${this.states}]`, props && `{${props}}`, marked && children.markup.length];
    return new Html(wrapComponent(this.id, saved.filter(Boolean).join(), markup));
  }
}

/** A component must not learn more on the server than in the browser: what it reads, it may put in the page. */
export function withoutPrivateErrors(value: Value, mask: Mask): Value {
  const visible = (item: Value): Value => {
    if (item instanceof ErrorValue) return new ErrorValue(visible(visiblePayload(item, mask)), "program");
    if (isList(item)) return itemsOf(item).map(visible);
    return isMap(item) ? mapFrom(entriesOf(item).map(([key, entry]) => [key, visible(entry)])) : item;
  };
  return mask && holdsError(value) ? visible(value) : value;
}

function holdsError(value: Value): boolean {
  if (typeof value !== "object") return false;
  if (isList(value)) return itemsOf(value).some(holdsError);
  return isMap(value) ? valuesOf(value).some(holdsError) : value instanceof ErrorValue;
}

/** A server fn is server code, whoever calls it. */
export const outsideRendering = (ctx: Context): Context =>
  ctx.rendering ? Object.assign(ctx.child(), { rendering: false }) : ctx;

/** Adds a marker for a styled view that has no element of its own, so that the page still loads its style. */
export const withStyleMark = (result: Value, id: string, mask: Mask): Value =>
  result instanceof Html || result === null || isList(result)
    ? new Html(mention(id) + childMarkup(result, mask))
    : result;

const OPTION = /<option((?: [^\s=>]+(?:="[^"]*")?)*)>([\s\S]*?)<\/option>/g;
const ATTRIBUTE = / ([^\s=>]+)(?:="([^"]*)")?/g;

/** A select's children, with `selected` on the first option that has the value; for a list, on one for each item. */
export function selectOptions(markup: string, value: Value, mask: Mask): string {
  const values = oneOrMany(value);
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
