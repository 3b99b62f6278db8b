import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { fail } from "../values/failure.ts";
import { describeKind, ErrorValue, type Fn } from "../values/value.ts";
import { parseTarget } from "./engines.ts";
import type { Target } from "./target.ts";
import { patternOf, TENANT_HOLE } from "./tenant-name.ts";

/** Where each tenant's database is: by a text with `{tenant}` in it, or by the program's function. */
export class TenantTargets {
  private readonly chosen = new Map<string, Target>();
  private readonly template: Target | null;

  constructor(
    private readonly program: Program,
    private readonly source: string | Fn,
    private readonly databases: { rewriteTarget(text: string): string; system(): { target: Target } },
  ) {
    this.template = typeof source === "string" ? parseTarget(source) : null;
    const path = this.template?.file ? program.host.resolvePath(this.template.file) : null;
    if (path === null) return;
    const pattern = patternOf(path.toLowerCase());
    program.databaseFiles.add((file) => pattern.test(file));
  }

  /** Null if no tenant can have that name. */
  *targetOf(ctx: Context, name: string): Steps<Target | null> {
    const { source } = this;
    if (typeof source === "string") {
      const target = parseTarget(source.replaceAll(TENANT_HOLE, name));
      return this.isUsable(target) ? target : null;
    }
    const known = this.chosen.get(name);
    if (known) return known;
    const choosing = ctx.child();
    choosing.tenantSetup = { isChoosing: true, creating: [] };
    const answer = yield* wait(source(choosing, name));
    if (answer === null) return null;
    if (answer instanceof ErrorValue) throw answer;
    if (typeof answer !== "string") {
      fail(`the function given to \`db.open\` must give a database's target or null, not ${describeKind(answer)}`);
    }
    const target = parseTarget(this.databases.rewriteTarget(answer).replaceAll(TENANT_HOLE, name));
    if (!this.isUsable(target)) return null;
    this.chosen.set(name, target);
    return target;
  }

  /**
   * False if the tenant's database would be the system database, unless it is on a server and the program's function
   * chose it.
   */
  private isUsable(target: Target): boolean {
    const { host } = this.program;
    const key = target.identify(host, "program");
    if (key !== null && key === this.databases.system().target.identify(host, "program"))
      return this.template === null && target.isOnServer;
    return target.suitsTenant(this.template);
  }

  /** Names that may have a database, in any order. */
  *candidates(ctx: Context): Steps<string[]> {
    return (
      (yield* wait(this.template?.tenantNames(ctx) ?? null)) ??
      fail("tenants can be listed only when each has a SQLite file or a PostgreSQL schema that Quillo makes")
    );
  }
}
