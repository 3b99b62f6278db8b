import { attachMcp } from "./attach-mcp.ts";
import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

const web = () => import("../web/builtin-code.ts");

const changesRepeatably = { changes: "always", isRepeatable: true } as const;

const name = { type: "str", about: "The cookie's name" };
const user = { type: "any", about: "The `user` of their sessions" };
const maxAge = {
  type: "num | str",
  duration: true,
  about: 'How long it lasts: seconds, or a duration such as `"90d"`',
} as const;
const COOKIE_OPTIONS = {
  max_age: { ...maxAge, default: "until the browser closes" },
  path: { type: "str", about: "The paths that it is sent to", default: "`/`, or `--base`" },
  domain: { type: "str", about: "A domain whose subdomains get it too", default: "this host alone" },
  http_only: { type: "bool", about: "Hides it from the page's scripts", default: "`true`" },
  same_site: {
    type: '"Lax" | "Strict" | "None"',
    about: "Which requests from other sites carry it",
    default: '`"Lax"`',
  },
  secure: { type: "bool", about: "Sends it only over HTTPS", default: "`true`, except in local development" },
} as const;

export const COOKIES = group({ group: "Cookies", usesSession: true, where: "server" }, [
  {
    name: "cookie",
    parameters: { name },
    result: "str?",
    summary: "Gives the value of a cookie that the browser sent.",
    pure: true,
    textOrigin: "caller",
    load: async () => (await web()).cookieOf,
  },
  {
    name: "set_cookie",
    parameters: {
      name,
      value: { type: "any", about: "Stored as its text", optional: true },
      options: optionalMap("The cookie's attributes", COOKIE_OPTIONS),
    },
    result: "null",
    summary: "Adds a cookie to the answer, with safe attributes by default.",
    ...changesRepeatably,
    load: async () => (await web()).setCookie,
  },
  {
    name: "delete_cookie",
    parameters: {
      name,
      options: optionalMap("The attributes that it was set with", {
        ...COOKIE_OPTIONS,
        max_age: { ...maxAge, about: "Ignored, since the cookie ends at once" },
      }),
    },
    result: "null",
    summary: "Tells the browser to forget a cookie.",
    ...changesRepeatably,
    load: async () => (await web()).deleteCookie,
  },
]);

export const SESSIONS = group({ group: "Sessions", where: "server" }, [
  {
    name: "session",
    parameters: {},
    result: "map",
    summary: "Gives the visitor's session, or an empty map when there is none.",
    usesSession: true,
    waits: "always",
    load: async () => (await web()).session,
  },
  {
    name: "set_session",
    parameters: {
      data: { type: "map?", about: "What `session()` is to give, or `null` to end the session" },
      options: optionalMap("How long the session lasts", { max_age: { ...maxAge, default: "as `sessions` says" } }),
    },
    result: "null",
    summary: "Replaces the visitor's session, which is how someone signs in.",
    usesSession: true,
    waits: "always",
    ...changesRepeatably,
    load: async () => (await web()).setSession,
  },
  {
    name: "end_session",
    parameters: {},
    result: "null",
    summary: "Signs the visitor out, for every copy of their cookie.",
    usesSession: true,
    waits: "always",
    ...changesRepeatably,
    load: async () => (await web()).endSession,
  },
  {
    name: "renew_session",
    parameters: {},
    result: "null",
    summary: "Gives the session a new id, so that earlier copies of its cookie stop working.",
    usesSession: true,
    waits: "always",
    ...changesRepeatably,
    load: async () => (await web()).renewSession,
  },
  {
    name: "end_sessions",
    parameters: {
      user,
      options: optionalMap("Which sessions end", {
        keep_current: { type: "bool", about: "Spares the session of this request", default: "`false`" },
        id: { type: "str?", about: "Ends only that entry of `user_sessions`. It needs the db store" },
      }),
    },
    result: "int?",
    summary: "Signs a user out on all their devices.",
    waits: "always",
    ...changesRepeatably,
    // A script that shuts a user out has no tools of its own, and must end their tokens all the same.
    attach: attachMcp,
    load: async () => (await web()).endSessions,
  },
  {
    name: "user_sessions",
    parameters: { user },
    result: "list",
    summary: "Lists where a user is signed in, last used first.",
    waits: "always",
    pure: true,
    load: async () => (await web()).userSessions,
  },
  {
    name: "sessions",
    parameters: {
      options: {
        type: "map",
        about: "Where sessions are kept, and how long",
        options: {
          store: { type: '"cookie" | "db"', about: "A signed cookie, or the system database", default: '`"cookie"`' },
          max_age: { ...maxAge, default: "30 days in a cookie, 12 hours in the db store" },
          idle: {
            type: "num | str | bool",
            about: "In the db store, a session ends when it is unused for so long. `false` for never",
            default: '`"30m"`',
          },
        },
      },
    },
    result: "null",
    summary: "Chooses where sessions are kept, and how long they last.",
    where: "top",
    load: async () => (await web()).configureSessions,
  },
]);
