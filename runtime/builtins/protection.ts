import { group } from "./declare.ts";
import { oneOf } from "./parameters.ts";

const web = () => import("../web/builtin-code.ts");

const REFERRER_POLICIES = [
  "no-referrer",
  "no-referrer-when-downgrade",
  "origin",
  "origin-when-cross-origin",
  "same-origin",
  "strict-origin",
  "strict-origin-when-cross-origin",
  "unsafe-url",
];

export const PROTECTION = group("Security", [
  {
    name: "allow_cross_site",
    parameters: { path: { type: "str", about: "The path that may be posted to" } },
    result: "null",
    summary: "Lets other sites' pages post forms to a path and all below it.",
    where: "top",
    load: async () => (await web()).allowCrossSite,
  },
  {
    name: "security_headers",
    parameters: {
      options: {
        type: "map | bool",
        about: "The headers to change, or `false` to drop all three",
        options: {
          frame: {
            type: '"SAMEORIGIN" | "DENY" | bool',
            about: "`x-frame-options`, or `false` for none",
            default: '`"SAMEORIGIN"`',
          },
          referrer_policy: {
            type: `${oneOf(REFERRER_POLICIES)} | bool`,
            about: "`referrer-policy`, or `false` for none",
            default: '`"strict-origin-when-cross-origin"`',
          },
          hsts: {
            type: "num | str | bool",
            about: "`strict-transport-security`: the header's text, a duration, or `false` for none",
            default: '`"max-age=31536000"`',
          },
        },
      },
    },
    result: "null",
    summary: "Changes or drops the protective headers that answers have by default.",
    where: "server",
    load: async () => (await web()).securityHeaders,
  },
  {
    name: "csp",
    parameters: {
      directives: {
        type: "map | bool",
        about: "Sources by directive, with `_` for `-`, or `false` for no policy",
        default: "only the site's own scripts",
      },
    },
    result: "null",
    summary: "Sends a content security policy that lets only the site's own scripts run.",
    where: "server",
    load: async () => (await web()).csp,
  },
  {
    name: "csp_nonce",
    parameters: {},
    result: "str",
    summary: "Gives this answer's nonce, which lets an inline script run under `csp`.",
    pure: true,
    where: "server",
    load: async () => (await web()).cspNonce,
  },
  {
    name: "site_headers",
    parameters: {
      path: {
        type: "str | map",
        about: "The path at and below which they apply, or the headers themselves for all answers",
      },
      headers: { type: "map", about: "Header values by name, when a path comes first", optional: true },
    },
    result: "null",
    summary: "Gives default headers to all answers, or to those under a path.",
    where: "top",
    load: async () => (await web()).siteHeaders,
  },
]);
