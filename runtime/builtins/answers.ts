import { localPath } from "../web/responses/local-path.ts";
import { group } from "./declare.ts";

const web = () => import("../web/builtin-code.ts");

export const ANSWERS = group("Answers", [
  {
    name: "respond",
    signature: "(int, any=, map | null=) -> response",
    summary: "Makes an answer with a status, a body and headers of your choosing.",
    pure: true,
    where: "server",
    load: async () => (await web()).respond,
  },
  {
    name: "redirect",
    signature: "(str, int=) -> response",
    summary: "Makes an answer that sends the browser to another address.",
    pure: true,
    where: "server",
    load: async () => (await web()).redirect,
  },
  {
    name: "local_path",
    signature: "(str) -> str | null",
    summary: "Gives the text if it is a path on this site, and null if it could lead elsewhere.",
    pure: true,
    run: (_, text: string) => localPath(text),
  },
  {
    name: "stream",
    signature: "(fn, map | null=) -> response",
    summary: "Makes an answer whose body is sent piece by piece, as a function produces it.",
    keepsCallback: true,
    lendsFunctions: true,
    where: "server",
    load: async () => (await web()).stream,
  },
  {
    name: "events",
    signature: "(fn, map | null=) -> response",
    summary: "Makes an answer that stays open and carries server-sent events.",
    keepsCallback: true,
    lendsFunctions: true,
    where: "server",
    load: async () => (await web()).events,
  },
  {
    name: "error_page",
    signature: "(fn) -> null",
    summary: "Sets the page that browsers get for a 400, 403, 404, 405 or 500 of Quillo's own.",
    keepsCallback: true,
    where: "top",
    load: async () => (await web()).errorPage,
  },
]);
