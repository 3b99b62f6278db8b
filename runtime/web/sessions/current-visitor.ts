// The Visitor that a context acts for.

import type { Context } from "../../context/context.ts";
import type { Session } from "../../context/visitor.ts";
import { Visitor } from "../../context/visitor.ts";
import { entryOf } from "../../values/map.ts";
import { requestOf } from "../request/request.ts";
import { sessionTenant } from "../settings.ts";

export function visitorOf(ctx: Context): Visitor {
  if (ctx.visitor !== null) return ctx.visitor;
  const request = requestOf(ctx);
  const owner = request ?? ctx.root;
  owner.visitor ??= new Visitor(request !== null);
  return owner.visitor;
}

/** From here on, the context has this session in its tenant, and neither sees nor sets cookies. */
export function actAs(ctx: Context, session: Session | null): void {
  const visitor = new Visitor(false, session && { tenant: sessionTenant(ctx), session });
  visitor.found(sessionTenant(ctx), session);
  ctx.visitor = visitor;
}

/**
 * Gives each child its own record of cookie and session changes. The function that it returns merges them, in the
 * children's order.
 */
export function branchVisitor(ctx: Context, children: readonly Context[]): () => void {
  const visitor = visitorOf(ctx);
  const branches = children.map(() => new Visitor(visitor.hasBrowser, visitor.lent, visitor));
  for (const [index, branch] of branches.entries()) {
    children[index].visitor = branch;
    branch.next = branches[index + 1] ?? null;
  }
  return () => {
    for (const branch of branches) visitor.absorb(branch);
  };
}

/** A cookie as the browser sent it. */
export function cookieOf(ctx: Context, name: string): string | null {
  const request = requestOf(ctx);
  if (request === null || ctx.visitor?.hasBrowser === false) return null;
  return (entryOf(request.cookies, name) as string | undefined) ?? null;
}
