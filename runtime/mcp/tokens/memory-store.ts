import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import type { TokenStore } from "./store.ts";
import type { TokenRow } from "./token.ts";

const MAX_PER_USER = 100;
const MAX_IN_ALL = 10_000;

/** For a program with no database. */
export class MemoryTokenStore implements TokenStore {
  private readonly bySignature = new Map<string, TokenRow>();
  private writes = 0;

  /** Negative, so that it is never taken for a database's. */
  version(): number {
    return -1 - this.writes;
  }

  insert(ctx: Context, row: TokenRow): void {
    const now = ctx.program.host.now();
    this.removeWhere(({ expires }) => expires <= now);
    const advice = "a program with no database can keep: revoke some, or open a database with `db.open`";
    if (this.ofUser(ctx, row.tenant, row.user).length >= MAX_PER_USER) {
      fail(`this user has ${MAX_PER_USER} tokens, which is all that ${advice}`);
    }
    if (this.bySignature.size >= MAX_IN_ALL) fail(`there are 10,000 tokens, which is all that ${advice}`);
    this.bySignature.set(row.signature, row);
  }

  find(_ctx: Context, column: "id" | "signature", value: string): TokenRow | null {
    return (column === "signature" ? this.bySignature.get(value) : this.where(({ id }) => id === value)[0]) ?? null;
  }

  ofUser(_ctx: Context, tenant: string, user: string): TokenRow[] {
    return this.where((row) => row.tenant === tenant && row.user === user);
  }

  replace(_ctx: Context, old: TokenRow, row: TokenRow): boolean {
    if (this.bySignature.get(old.signature)?.seal !== old.seal) return false;
    this.bySignature.delete(old.signature);
    this.bySignature.set(row.signature, row);
    this.writes++;
    return true;
  }

  remove(_ctx: Context, column: "id" | "family", value: string): boolean {
    return this.removeWhere((row) => row[column] === value);
  }

  removeOfUser(_ctx: Context, tenant: string, user: string, spared: string | null): void {
    this.removeWhere(
      (row) => row.tenant === tenant && (row.user === user || row.maker === user) && row.family !== spared,
    );
  }

  private where(fits: (row: TokenRow) => boolean): TokenRow[] {
    return [...this.bySignature.values()].filter(fits);
  }

  private removeWhere(fits: (row: TokenRow) => boolean): boolean {
    const found = this.where(fits);
    for (const { signature } of found) this.bySignature.delete(signature);
    this.writes += found.length;
    return found.length > 0;
  }
}
