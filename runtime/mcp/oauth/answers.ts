import { Response, type ValueMap } from "../../values/value.ts";

/** An error with one of OAuth's own codes. The description is for the client's developer. */
export class OAuthError {
  constructor(
    readonly code: string,
    readonly description: string,
    readonly status = 400,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {}

  get response(): Response {
    return jsonAnswer(this.status, { error: this.code, error_description: this.description }, this.headers);
  }
}

export const jsonAnswer = (status: number, body: ValueMap, headers: Readonly<Record<string, string>> = {}): Response =>
  new Response(status, { "cache-control": "no-store", ...headers }, body);

export const seeOther = (location: string): Response =>
  new Response(303, { location, "cache-control": "no-store" }, null);

/** Adds to a URL's query. Null values are left out. */
export function withQuery(url: string, parameters: Readonly<Record<string, string | null>>): string {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    value === null ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  return `${url}${url.includes("?") ? "&" : "?"}${pairs.join("&")}`;
}
