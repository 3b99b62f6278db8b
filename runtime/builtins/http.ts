import { group, type Option } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

const client = () => import("../web/client/http-client.ts");

const sends = { effects: ["http"], waits: "always", changes: "always", result: "map | error(str)" } as const;
const sendsForStatus = { ...sends, givesStatus: true } as const;

const url = { type: "str", about: "An `http` or `https` address", usedAs: "url" } as const;
const body = { type: "any", about: "Text, bytes, html, a form, or any other value as JSON", optional: true } as const;
const headers = { type: "map?", about: "Header values by name", optional: true } as const;
const timeout = {
  type: "num | str",
  duration: true,
  about: "Seconds for the whole exchange, redirects included: 300 at most",
  default: "`60`",
} as const;
const redirects = {
  type: "int",
  range: [0, 20],
  about: "How many to follow. With 0, the redirect itself is the answer",
  default: "`5`",
} as const;
const public_only = {
  type: "bool",
  about: "Refuses loopback, private, link-local and reserved addresses. Set it for any URL that a visitor gave",
  default: "`false`",
};
const cache = {
  type: "num | str",
  about: "For a GET, reuses a 2xx answer for the same URL and headers for so many seconds, a day at most",
  default: "`0`",
};
const requestOptions = (options: Record<string, Option>) => optionalMap("How the request is made", options);
const options = requestOptions({ timeout, redirects, public_only, cache });

const handler = {
  type: "fn",
  about: "Gets the data and, if it declares a second parameter, the event's name. `false` stops the stream",
  callback: { runs: "repeatedly" },
} as const;
const streamOptions = {
  method: { type: "str", about: "The HTTP method", default: '`"POST"` with a body, and otherwise `"GET"`' },
  body: { type: body.type, about: body.about },
  headers: { type: "map", about: headers.about },
  timeout: { ...timeout, about: "Seconds to wait for the answer, and then for each piece: 300 at most" },
} as const;

export const HTTP_CLIENT = group("HTTP client", [
  {
    name: "http.get",
    onlyFetches: true,
    parameters: { url, headers, options },
    summary: "Fetches a URL, and gives the answer's status, headers, body and parsed JSON.",
    ...sendsForStatus,
    load: async () => (await client()).withoutBody("GET"),
  },
  {
    name: "http.post",
    parameters: { url, body, headers, options },
    summary: "Sends a POST with a body of text, bytes, markup, JSON or a form.",
    ...sendsForStatus,
    load: async () => (await client()).withBody("POST"),
  },
  {
    name: "http.put",
    parameters: { url, body, headers, options },
    summary: "Sends a PUT, which stores or replaces what is at a URL.",
    ...sendsForStatus,
    load: async () => (await client()).withBody("PUT"),
  },
  {
    name: "http.patch",
    parameters: { url, body, headers, options },
    summary: "Sends a PATCH, which changes part of what is at a URL.",
    ...sendsForStatus,
    load: async () => (await client()).withBody("PATCH"),
  },
  {
    name: "http.delete",
    parameters: { url, headers, options },
    summary: "Sends a DELETE, with no body.",
    ...sendsForStatus,
    load: async () => (await client()).withoutBody("DELETE"),
  },
  {
    name: "http.request",
    parameters: { method: { type: "str", about: 'Such as `"HEAD"` or `"PROPFIND"`' }, url, body, headers, options },
    summary: "Sends a request with any method.",
    ...sendsForStatus,
    load: async () => (await client()).httpRequest,
  },
  {
    name: "http.stream",
    parameters: { url, handler, options: requestOptions({ ...streamOptions, redirects, public_only }) },
    summary: "Sends a request, and calls a function with each event, line or piece of the answer as it arrives.",
    ...sends,
    where: "server",
    load: async () => (await import("../web/client/http-stream.ts")).httpStream,
  },
  {
    name: "receive",
    parameters: { url, handler, options: requestOptions(streamOptions) },
    result: "map | error(str)",
    summary: "Sends a request from a component's handler, and calls a function with each piece of the answer.",
    waits: "always",
    where: "browser",
    run: () => null,
  },
]);
