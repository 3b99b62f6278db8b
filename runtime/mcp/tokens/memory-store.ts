import type { Context } from "../../context/context.ts";
import { fail } from "../../values/failure.ts";
import type { TokenStore } from "./store.ts";
import type { TokenRow } from "./token.ts";

const MAX_PER_USER = 100;
const MAX_IN_ALL = 10_000;
const ADVICE = "which is all that a program with no database can keep: revoke some, or open a database with `db.open`";

const userKey = (tenant: string, user: string) => `${tenant} ${user}`;

/** For a program with no database. */
export class MemoryTokenStore implements TokenStore {
  private readonly bySignature = new Map<string, TokenRow>();
  private readonly byUser = new Map<string, Set<TokenRow>>();
  private writes = 0;

  /** Negative, so that it is never taken for a database's. */
  version(): number {
    return -1 - this.writes;
  }

  insert(ctx: Context, row: TokenRow): void {
    const now = ctx.program.host.now();
    const own = () => this.ofUser(ctx, row.tenant, row.user);
    this.removeWhere(({ expires }) => expires <= now, this.bySignature.size >= MAX_IN_ALL ? undefined : own());
    if (own().length >= MAX_PER_USER) fail(`this user has ${MAX_PER_USER} tokens, ${ADVICE}`);
    if (this.bySignature.size >= MAX_IN_ALL) fail(`there are 10,000 tokens, ${ADVICE}`);
    this.add(row);
  }

  find(_ctx: Context, column: "id" | "signature", value: string): TokenRow | null {
    if (column === "signature") return this.bySignature.get(value) ?? null;
    return [...this.bySignature.values()].find(({ id }) => id === value) ?? null;
  }

  ofUser(_ctx: Context, tenant: string, user: string): TokenRow[] {
    return [...(this.byUser.get(userKey(tenant, user)) ?? [])];
  }

  replace(_ctx: Context, old: TokenRow, row: TokenRow): boolean {
    const current = this.bySignature.get(old.signature);
    if (current?.seal !== old.seal) return false;
    this.delete(current);
    this.add(row);
    return true;
  }

  remove(_ctx: Context, column: "id" | "family", value: string): boolean {
    return this.removeWhere((row) => row[column] === value);
  }

  removeOfUser(_ctx: Context, tenant: string, user: string, spared: string | null): void {
    const isTheirs = (row: TokenRow) => row.tenant === tenant && (row.user === user || row.maker === user);
    this.removeWhere((row) => isTheirs(row) && row.family !== spared);
  }

  private removeWhere(fits: (row: TokenRow) => boolean, among = [...this.bySignature.values()]): boolean {
    const found = among.filter(fits);
    for (const row of found) this.delete(row);
    return found.length > 0;
  }

  private add(row: TokenRow): void {
    const key = userKey(row.tenant, row.user);
    this.byUser.set(key, (this.byUser.get(key) ?? new Set<TokenRow>()).add(row));
    this.bySignature.set(row.signature, row);
  }

  private delete(row: TokenRow): void {
    const key = userKey(row.tenant, row.user);
    const own = this.byUser.get(key);
    if (own?.delete(row) && own.size === 0) this.byUser.delete(key);
    this.bySignature.delete(row.signature);
    this.writes++;
  }
}
