import type { Context } from "../context/context.ts";
import { group } from "./declare.ts";
import { optionalMap } from "./parameters.ts";

const code = () => import("../web/tenants.ts");

const name = { type: "str", about: "The tenant's name" };
const work = {
  type: "fn",
  about: "The function to run as that tenant",
  callback: { arguments: [], runs: "once" },
} as const;

export const TENANTS = group({ group: "Tenants", where: "server" }, [
  {
    name: "tenant_from",
    parameters: {
      rule: {
        type: "str | fn",
        about: "A bare domain, or a function from `request` to the tenant's name",
        callback: { arguments: ["any"], runs: "later" },
      },
      options: optionalMap("How tenants and sessions go together", {
        shared_session: {
          type: "bool",
          about: "One sign-in holds for every tenant, so the program must check who belongs to which",
          default: "`false`",
        },
      }),
    },
    result: "null",
    summary: "Says how a request's tenant is found: from its subdomain, or by a function.",
    where: "top",
    load: async () => (await code()).tenantFrom,
  },
  {
    name: "tenant",
    parameters: {},
    result: "str?",
    summary: "Gives the current tenant's name, or null if there is none.",
    run: (ctx: Context) => ctx.tenant,
  },
  {
    name: "with_tenant",
    parameters: { name, work },
    result: "any",
    summary: "Runs a function as a tenant, first making its database if it has none.",
    waits: "always",
    changes: "maybe",
    load: async () => (await code()).withTenant,
  },
  {
    name: "new_tenant",
    parameters: { name, setup: work },
    result: "any",
    summary: "Makes a tenant's database and sets it up, unless the name is taken.",
    waits: "always",
    changes: "always",
    load: async () => (await code()).newTenant,
  },
]);
