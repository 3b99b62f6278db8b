import { group } from "./declare.ts";

const web = () => import("../web/builtin-code.ts");

export const PROTECTION = group("Protection", [
  {
    name: "allow_cross_site",
    signature: "(str) -> null",
    summary: "Lets other sites' pages post forms to a path and all below it.",
    where: "top",
    load: async () => (await web()).allowCrossSite,
  },
  {
    name: "security_headers",
    signature: "(map | bool) -> null",
    summary: "Changes or drops the protective headers that answers have by default.",
    where: "server",
    load: async () => (await web()).securityHeaders,
  },
  {
    name: "csp",
    signature: "(map | bool=) -> null",
    summary: "Sends a content security policy that lets only the site's own scripts run.",
    where: "server",
    load: async () => (await web()).csp,
  },
  {
    name: "csp_nonce",
    signature: "() -> str",
    summary: "Gives this answer's nonce, which lets an inline script run under `csp`.",
    pure: true,
    where: "server",
    load: async () => (await web()).cspNonce,
  },
  {
    name: "site_headers",
    signature: "(str | map, map=) -> null",
    summary: "Gives default headers to all answers, or to those under a path.",
    where: "top",
    load: async () => (await web()).siteHeaders,
  },
]);
