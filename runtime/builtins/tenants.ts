import type { Context } from "../context/context.ts";
import { group } from "./declare.ts";

const code = () => import("../web/tenants.ts");

export const TENANTS = group("Tenants", [
  {
    name: "tenant_from",
    signature: "(str | fn) -> null",
    summary: "Says how a request's tenant is found: from its subdomain, or by a function.",
    where: "top",
    keepsCallback: true,
    load: async () => (await code()).tenantFrom,
  },
  {
    name: "tenant",
    signature: "() -> str | null",
    summary: "Gives the current tenant's name, or null if there is none.",
    where: "server",
    run: (ctx: Context) => ctx.tenant,
  },
  {
    name: "with_tenant",
    signature: "(str, fn) -> any",
    summary: "Runs a function as a tenant, first making its database if it has none.",
    waits: "always",
    where: "server",
    load: async () => (await code()).withTenant,
  },
  {
    name: "new_tenant",
    signature: "(str, fn) -> any",
    summary: "Makes a tenant's database and sets it up, unless the name is taken.",
    waits: "always",
    changes: "always",
    where: "server",
    load: async () => (await code()).newTenant,
  },
]);
