import type { Context } from "../../context/context.ts";
import type { Eventually } from "../../values/value.ts";
import type { TokenRow } from "./token.ts";

/** Keeps rows, and knows nothing of seals. It may give rows that have expired. */
export interface TokenStore {
  /** The same number twice means that nothing was written in between. Null if it cannot tell. */
  version(): number | null;
  insert(ctx: Context, row: TokenRow): Eventually<unknown>;
  find(ctx: Context, column: "id" | "signature", value: string): Eventually<TokenRow | null>;
  ofUser(ctx: Context, tenant: string, user: string): Eventually<readonly TokenRow[]>;
  /** False if the row is no longer as `old` has it. */
  replace(ctx: Context, old: TokenRow, row: TokenRow): Eventually<boolean>;
  /** Whether there was any. */
  remove(ctx: Context, column: "id" | "family", value: string): Eventually<boolean>;
  /** Those for the user, and those made in the user's sessions, but for the `spared` session's. */
  removeOfUser(ctx: Context, tenant: string, user: string, spared: string | null): Eventually<unknown>;
}
