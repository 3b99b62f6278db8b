import { group } from "./declare.ts";

const web = () => import("../web/builtin-code.ts");

export const COOKIES = group("Cookies", [
  {
    name: "cookie",
    signature: "(str) -> str | null",
    summary: "Gives the value of a cookie that the browser sent.",
    pure: true,
    where: "server",
    load: async () => (await web()).cookieOf,
  },
  {
    name: "set_cookie",
    signature: "(str, any=, map | null=) -> null",
    summary: "Adds a cookie to the answer, with safe attributes by default.",
    changes: "always",
    where: "server",
    load: async () => (await web()).setCookie,
  },
  {
    name: "delete_cookie",
    signature: "(str, map | null=) -> null",
    summary: "Tells the browser to forget a cookie.",
    changes: "always",
    where: "server",
    load: async () => (await web()).deleteCookie,
  },
]);

export const SESSIONS = group("Sessions", [
  {
    name: "session",
    signature: "() -> map",
    summary: "Gives the visitor's session, or an empty map when there is none.",
    waits: "always",
    where: "server",
    load: async () => (await web()).session,
  },
  {
    name: "set_session",
    signature: "(map | null, map | null=) -> null",
    summary: "Replaces the visitor's session, which is how someone signs in.",
    waits: "always",
    changes: "always",
    where: "server",
    load: async () => (await web()).setSession,
  },
  {
    name: "end_session",
    signature: "() -> null",
    summary: "Signs the visitor out, for every copy of their cookie.",
    waits: "always",
    changes: "always",
    where: "server",
    load: async () => (await web()).endSession,
  },
  {
    name: "renew_session",
    signature: "() -> null",
    summary: "Gives the session a new id, so that earlier copies of its cookie stop working.",
    waits: "always",
    changes: "always",
    where: "server",
    load: async () => (await web()).renewSession,
  },
  {
    name: "end_sessions",
    signature: "(any, map | null=) -> int | null",
    summary: "Signs a user out on all their devices.",
    waits: "always",
    changes: "always",
    where: "server",
    load: async () => (await web()).endSessions,
  },
  {
    name: "user_sessions",
    signature: "(any) -> list",
    summary: "Lists where a user is signed in, last used first.",
    waits: "always",
    pure: true,
    where: "server",
    load: async () => (await web()).userSessions,
  },
  {
    name: "sessions",
    signature: "(map) -> null",
    summary: "Chooses where sessions are kept, and how long they last.",
    where: "top",
    load: async () => (await web()).configureSessions,
  },
]);
