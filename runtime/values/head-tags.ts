// What `page_head` puts in a page's head, for the server that writes it and the browser that keeps it up to date.

export interface Head {
  readonly title?: string;
  readonly description?: string;
  readonly image?: string;
  readonly canonical?: string;
}

export interface HeadTag {
  readonly tag: "meta" | "link";
  /** The attribute, and its value, that tell this tag from others. */
  readonly key: readonly [name: string, value: string];
  readonly attribute: "content" | "href";
  readonly value: string;
}

/** All but the `<title>`. `absolute` completes an address, since sites that show a link's preview take no other. */
export function headTags({ title, description, image, canonical }: Head, absolute: (url: string) => string): HeadTag[] {
  const [imageUrl, canonicalUrl] = [image, canonical].map((url) =>
    url === undefined || /^https?:\/\//i.test(url) ? url : absolute(url),
  );
  const tags = [
    ["meta", "property", "og:title", title],
    ["meta", "name", "description", description],
    ["meta", "property", "og:description", description],
    ["meta", "property", "og:image", imageUrl],
    ["meta", "property", "og:url", canonicalUrl],
    ["link", "rel", "canonical", canonicalUrl],
  ] as const;
  return tags.flatMap(([tag, name, kind, value]) =>
    value === undefined
      ? []
      : { tag, key: [name, kind] as const, attribute: tag === "meta" ? "content" : "href", value },
  );
}

export interface HeadCall {
  readonly head: Head;
  readonly depth: number;
}

/** For each key the deepest call wins, and of two that are as deep, the later. */
export const mergedHead = (calls: Iterable<HeadCall>): Head =>
  [...calls].sort((a, b) => a.depth - b.depth).reduce((merged, { head }) => Object.assign(merged, head), {});
