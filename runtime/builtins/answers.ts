import { localPath } from "../web/responses/local-path.ts";
import { checkStatus } from "../web/responses/status.ts";
import { group } from "./declare.ts";

const web = () => import("../web/builtin-code.ts");

const status = { type: "int", range: [200, 599], about: "The HTTP status", default: "`200`" } as const;
const headers = { type: "map", about: "Further headers, by name" };
const producer = {
  type: "fn",
  about: "Gets `send`, and produces the body with it",
  callback: { arguments: ["any"], runs: "later" },
} as const;

export const ANSWERS = group("HTTP responses", [
  {
    name: "respond",
    parameters: {
      status: { type: "int", about: "The HTTP status", checkLiteral: (status) => checkStatus(Number(status)) },
      body: { type: "any", about: "Sent as a route's result would be", default: "an empty body", usedAs: "body" },
      headers: { type: "map?", about: "Header values by name", optional: true, usedAs: "headers" },
    },
    result: "response",
    summary: "Makes an answer with a status, a body and headers of your choosing.",
    pure: true,
    where: "server",
    load: async () => (await web()).respond,
  },
  {
    name: "redirect",
    parameters: {
      address: { type: "str", about: "Where the browser goes", usedAs: "redirect" },
      status: { type: "int", about: "301, 302, 303, 307 or 308", default: "`303`" },
    },
    result: "response",
    summary: "Makes an answer that sends the browser to another address.",
    pure: true,
    where: "server",
    load: async () => (await web()).redirect,
  },
  {
    name: "local_path",
    parameters: { address: { type: "str?", about: "An address that a visitor supplied" } },
    result: "str?",
    summary: "Gives the text if it is a path on this site, and null if it could lead elsewhere.",
    pure: true,
    textOrigin: "checked",
    run: (_, text: string | null) => (text === null ? null : localPath(text)),
  },
  {
    name: "stream",
    parameters: {
      producer,
      options: {
        type: "map?",
        about: "How the answer begins",
        optional: true,
        options: {
          type: { type: "str", about: "The content type", default: '`"text/plain; charset=utf-8"`' },
          status,
          headers,
        },
      },
    },
    result: "response",
    summary: "Makes an answer whose body is sent chunk by chunk, as a function produces it.",
    lendsFunctions: true,
    where: "server",
    load: async () => (await web()).stream,
  },
  {
    name: "events",
    parameters: {
      producer,
      options: { type: "map?", about: "How the answer begins", optional: true, options: { status, headers } },
    },
    result: "response",
    summary: "Makes an answer that stays open and carries server-sent events.",
    lendsFunctions: true,
    where: "server",
    load: async () => (await web()).events,
  },
  {
    name: "error_page",
    parameters: {
      page: {
        type: "fn",
        about: "Gets the status and the request, and gives the body",
        callback: { arguments: ["any", "any"], runs: "later", givesPage: true },
      },
    },
    result: "null",
    summary: "Sets the page that browsers get for a 400, 403, 404, 405 or 500 of Quillo's own.",
    where: "top",
    load: async () => (await web()).errorPage,
  },
]);
