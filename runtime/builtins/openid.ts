import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

export const OPENID = group("Sign-in providers", [
  {
    name: "openid_sign_in",
    parameters: {
      path: {
        type: "str",
        about: "Where signing in begins. The provider sends visitors back to `PATH/callback`",
        isServed: true,
      },
      provider: {
        type: "map",
        about: "The provider, and how it knows this program",
        options: {
          issuer: { type: "str", about: "The provider's address" },
          client_id: { type: "str", about: "What the provider calls this program" },
          client_secret: { type: "str", about: "The secret that goes with it", default: "none" },
          scope: { type: "str", about: "What to ask for", default: '`"openid email profile"`' },
          parameters: { type: "map", about: "Further parameters for the provider's page, such as `prompt`" },
        },
      },
      on_sign_in: {
        type: "fn",
        about:
          "Gets the checked claims, and sets the session. It answers as a route does, and `null` sends the visitor on",
        callback: { arguments: ["any"], runs: "later", givesPage: true },
      },
    },
    result: "null",
    summary: "Lets visitors sign in with an OpenID Connect provider.",
    where: "top",
    load: async () => (await import("../web/openid/sign-in.ts")).openIdSignIn,
  },
  {
    name: "jwt.verify",
    parameters: {
      token: { type: "str?", about: "A signed JSON Web Token" },
      key: { type: "str | bytes | map", about: "A shared secret, a public key as PEM or JWK, or a set of keys" },
      options: optionalMap("What else must hold", {
        issuer: { type: "str?", about: "What `iss` must be" },
        audience: { type: "str?", about: "What `aud` must name. A token that has an `aud` passes only with this" },
        leeway: { type: "int", range: [0, 3600], about: "Seconds by which clocks may differ", default: "`30`" },
      }),
    },
    result: "map | error(str)",
    summary: "Checks a JSON Web Token's signature and times, and gives its claims.",
    givesVerdict: true,
    effects: ["time"],
    waits: "always",
    where: "server",
    load: async () => (await import("../web/openid/jwt.ts")).verifyJwt,
  },
]);
