import type { Context } from "../../context/context.ts";
import type { Host } from "../../context/host.ts";
import { andThen } from "../../context/waiting.ts";
import type { Eventually } from "../../values/value.ts";
import type { TableAccess } from "../own-tables.ts";

export interface Entry<T> {
  readonly value: T;
  /** In milliseconds since 1970. */
  readonly expires: number;
}

/** JSON data under keys that expire. An expired key is a missing one. */
export interface Keys {
  get<T>(ctx: Context, key: string): Eventually<T | null>;
  set(ctx: Context, key: string, value: unknown, expires: number): Eventually<unknown>;
  /** False if the key is taken. Of two that race, one wins. */
  add(ctx: Context, key: string, value: unknown, expires: number): Eventually<boolean>;
  remove(ctx: Context, key: string): Eventually<unknown>;
  /** Updates of one key take turns. `change` gives null to leave it alone. Tells whether it was changed. */
  update<T>(ctx: Context, key: string, change: (value: T | null) => Entry<T> | null): Eventually<boolean>;
}

const SWEEP_EVERY_MS = 10_000;

export class MemoryKeys implements Keys {
  private readonly entries = new Map<string, Entry<unknown>>();
  private sweptAt = 0;

  constructor(private readonly host: Host) {}

  get<T>(_: Context, key: string): T | null {
    const entry = this.entries.get(key);
    return entry && entry.expires > this.host.now() ? (entry.value as T) : null;
  }

  set(_: Context, key: string, value: unknown, expires: number): void {
    const now = this.host.now();
    if (now - this.sweptAt >= SWEEP_EVERY_MS) {
      this.sweptAt = now;
      for (const [other, entry] of this.entries) if (entry.expires <= now) this.entries.delete(other);
    }
    this.entries.set(key, { value, expires });
  }

  add(ctx: Context, key: string, value: unknown, expires: number): boolean {
    return this.update(ctx, key, (current) => (current === null ? { value, expires } : null));
  }

  remove(_: Context, key: string): void {
    this.entries.delete(key);
  }

  update<T>(ctx: Context, key: string, change: (value: T | null) => Entry<T> | null): boolean {
    const entry = change(this.get(ctx, key));
    if (entry) this.set(ctx, key, entry.value, entry.expires);
    return entry !== null;
  }
}

const GET = "select value from _quillo_keys where key = ? and expires > ?";
const SET = `insert into _quillo_keys (key, value, expires) values (?, ?, ?)
  on conflict (key) do update set value = excluded.value, expires = excluded.expires`;
const ADD = `${SET} where _quillo_keys.expires <= ?`;

export class TableKeys implements Keys {
  constructor(
    private readonly host: Host,
    private readonly table: TableAccess,
  ) {}

  get<T>(ctx: Context, key: string): Eventually<T | null> {
    const found = this.table.one<{ value: string }>(ctx, GET, key, this.host.now());
    return andThen(found, (row) => row && JSON.parse(row.value));
  }

  set(ctx: Context, key: string, value: unknown, expires: number): Eventually<unknown> {
    return this.table.exec(ctx, SET, key, JSON.stringify(value), expires);
  }

  add(ctx: Context, key: string, value: unknown, expires: number): Eventually<boolean> {
    return andThen(this.table.exec(ctx, ADD, key, JSON.stringify(value), expires, this.host.now()), Boolean);
  }

  remove(ctx: Context, key: string): Eventually<unknown> {
    return this.table.exec(ctx, "delete from _quillo_keys where key = ?", key);
  }

  update<T>(ctx: Context, key: string, change: (value: T | null) => Entry<T> | null): Eventually<boolean> {
    return this.table.transaction(ctx, key, (inner) =>
      andThen(this.get<T>(inner, key), (value) => {
        const entry = change(value);
        return entry !== null && andThen(this.set(inner, key, entry.value, entry.expires), () => true);
      }),
    );
  }
}
