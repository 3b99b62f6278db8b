// Calls builtins' code directly, for tests with too many inputs to compile a program for each.

import { BUILTINS } from "../../runtime/builtins/index.ts";
import { createNodeHost } from "../../runtime/hosts/node/host.ts";

export const host = createNodeHost({ folder: import.meta.dirname });

const ctx = { depth: 0, mask: null, program: { host } };

export async function builtins(...names: string[]): Promise<((...args: any[]) => any)[]> {
  const codes = names.map((name) => BUILTINS.get(name) as any).map((builtin) => builtin.run ?? builtin.load());
  return (await Promise.all(codes)).map(
    (code) =>
      (...args) =>
        code(ctx, ...args),
  );
}

export const SEEDED = { seed: 20270115, numRuns: 300 };
