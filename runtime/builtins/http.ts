import { group } from "./declare.ts";

const client = () => import("../web/client/http-client.ts");

const sends = { effects: ["http"], waits: "always", changes: "always" } as const;

const WITHOUT_BODY = "(str, map | null=, map | null=) -> map | error(str)";
const WITH_BODY = "(str, any=, map | null=, map | null=) -> map | error(str)";

export const HTTP_CLIENT = group("HTTP client", [
  {
    name: "http.get",
    signature: WITHOUT_BODY,
    summary: "Fetches a URL, and gives the answer's status, headers, body and parsed JSON.",
    ...sends,
    load: async () => (await client()).withoutBody("GET"),
  },
  {
    name: "http.post",
    signature: WITH_BODY,
    summary: "Sends a POST with a body of text, markup or JSON.",
    ...sends,
    load: async () => (await client()).withBody("POST"),
  },
  {
    name: "http.put",
    signature: WITH_BODY,
    summary: "Sends a PUT, which stores or replaces what is at a URL.",
    ...sends,
    load: async () => (await client()).withBody("PUT"),
  },
  {
    name: "http.patch",
    signature: WITH_BODY,
    summary: "Sends a PATCH, which changes part of what is at a URL.",
    ...sends,
    load: async () => (await client()).withBody("PATCH"),
  },
  {
    name: "http.delete",
    signature: WITHOUT_BODY,
    summary: "Sends a DELETE, with no body.",
    ...sends,
    load: async () => (await client()).withoutBody("DELETE"),
  },
  {
    name: "http.request",
    signature: "(str, str, any=, map | null=, map | null=) -> map | error(str)",
    summary: "Sends a request with any method.",
    ...sends,
    load: async () => (await client()).httpRequest,
  },
]);
