import type { Context } from "../context/context.ts";
import { fail } from "../values/failure.ts";
import { entryOf } from "../values/map.ts";
import type { ValueMap } from "../values/value.ts";
import { ProviderStandIn } from "../web/openid/sign-in.ts";

export function stubOpenId(ctx: Context, claims: ValueMap): null {
  if (typeof entryOf(claims, "sub") !== "string")
    fail("the claims need a `sub`, the text by which a provider knows a person");
  ctx.program.state(ProviderStandIn).claims = claims;
  return null;
}
