// The part of RFC 6570 that can be matched without guessing: `{id}`, `{+path}`, and a closing `{?page,size}`.

import { mapFrom } from "../../values/map.ts";
import type { ValueMap } from "../../values/value.ts";
import { parsePairs, percentDecode } from "../../web/request/url-text.ts";

interface Variable {
  readonly name: string;
  /** `{+path}` may hold slashes. */
  readonly spansSegments: boolean;
  /** The text between it and the next variable, or the end. */
  readonly followedBy: string;
}

export interface UriTemplate {
  readonly prefix: string;
  readonly variables: readonly Variable[];
  /** The names of `{?page,size}`, which a URI may leave out. */
  readonly query: readonly string[];
}

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;
const QUERY = /\{\?(\w+(?:,\w+)*)\}$/;
const VARIABLE = /\{(\+?)(\w+)\}/;
const NOT_IN_URI = /[^\w\-.~:/?#[\]@!$&'()*+,;=%]/u;

/** The template, or what is wrong with it. */
export function parseUriTemplate(text: string): UriTemplate | string {
  if (!HAS_SCHEME.test(text)) return "it does not begin with a scheme, such as `note://`";
  const query = QUERY.exec(text)?.[1].split(",") ?? [];
  const [prefix, ...rest] = text.replace(QUERY, "").split(VARIABLE);
  const variables: Variable[] = [];
  for (let at = 0; at < rest.length; at += 3) {
    variables.push({ spansSegments: rest[at] === "+", name: rest[at + 1], followedBy: rest[at + 2] });
  }
  const stray = NOT_IN_URI.exec([prefix, ...variables.map(({ followedBy }) => followedBy)].join(""))?.[0];
  if (stray === "{" || stray === "}") return "a variable is written `{id}`, `{+path}`, or at the end `{?page,size}`";
  if (stray !== undefined) return `a URI cannot hold ${JSON.stringify(stray)}`;
  if (variables.slice(0, -1).some(({ followedBy }) => followedBy === ""))
    return "two variables have nothing between them";
  const template = { prefix, variables, query };
  const repeated = variableNames(template).find((name, index, names) => names.indexOf(name) < index);
  return repeated === undefined ? template : `it names \`${repeated}\` twice`;
}

export const variableNames = ({ variables, query }: UriTemplate): string[] => [
  ...variables.map(({ name }) => name),
  ...query,
];

/** The decoded text of each variable; null if the URI does not match. Each takes as little as it can, in one pass. */
export function matchUri({ prefix, variables, query }: UriTemplate, uri: string): ValueMap | null {
  const mark = query.length > 0 ? uri.indexOf("?") : -1;
  const path = mark < 0 ? uri : uri.slice(0, mark);
  if (!path.startsWith(prefix)) return null;
  const values = mark < 0 ? [] : parsePairs(uri.slice(mark + 1));
  if (!values.every(([name]) => query.includes(name))) return null;
  let start = prefix.length;
  for (const [index, { name, spansSegments, followedBy }] of variables.entries()) {
    const end = index === variables.length - 1 ? path.length - followedBy.length : path.indexOf(followedBy, start + 1);
    if (end <= start || !path.startsWith(followedBy, end)) return null;
    const written = path.slice(start, end);
    if (!spansSegments && /[/?#]/.test(written)) return null;
    values.push([name, percentDecode(written)]);
    start = end + followedBy.length;
  }
  // `file://docs/{+path}` is likely to be joined to a folder's name, which `..` would climb out of.
  const climbs = values.some(([, value]) => value.split(/[/\\]/).includes(".."));
  return start === path.length && !climbs ? mapFrom(values) : null;
}
