import type { Context } from "../context/context.ts";
import type { Program } from "../context/program.ts";
import { type Steps, wait } from "../context/waiting.ts";
import { fail } from "../values/failure.ts";
import { utf8Length } from "../values/text.ts";
import { describeKind, ErrorValue, type Fn } from "../values/value.ts";
import type { Databases } from "./databases.ts";
import { ownQuery } from "./driver.ts";
import { Registry } from "./registry.ts";
import { MAX_NAME_BYTES } from "./sql/names.ts";
import { parseTarget, type Target, TENANT_HOLE } from "./target.ts";
import { TENANT_NAME } from "./tenant-name.ts";

/** Matches the text with one tenant's name in every hole, and captures that name. */
function patternOf(template: string): RegExp {
  const [first, ...rest] = template
    .split(TENANT_HOLE)
    .map((piece) => piece.replace(/[^\w]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`));
  return new RegExp(`^${first}(${TENANT_NAME})${rest.join("\\1")}$`);
}

const SERVER_SCHEMAS = /^(public$|information_schema$|pg_)/;
const SERVER_DATABASES = /^(postgres|template[01])$/;

/** Where each tenant's database is: by a text with `{tenant}` in it, or by the program's function. */
export class TenantTargets {
  private readonly answers = new Map<string, Target>();
  private readonly template: Target | null;

  constructor(
    private readonly program: Program,
    private readonly source: string | Fn,
    private readonly databases: Databases,
  ) {
    this.template = typeof source === "string" ? parseTarget(source) : null;
    const path = this.template?.kind === "file" ? program.host.resolvePath(this.template.path) : null;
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
    const known = this.answers.get(name);
    if (known) return known;
    const choosing = ctx.child();
    choosing.tenantSetup = { isChoosing: true, founding: [] };
    const answer = yield* wait(source(choosing, name));
    if (answer === null) return null;
    if (answer instanceof ErrorValue) throw answer;
    if (typeof answer !== "string") {
      fail(`the function given to \`db.open\` must give a database's target or null, not ${describeKind(answer)}`);
    }
    const target = parseTarget(this.databases.rewriteTarget(answer).replaceAll(TENANT_HOLE, name));
    if (!this.isUsable(target)) return null;
    this.answers.set(name, target);
    return target;
  }

  /** A name must not lead to a database that is not a tenant's, nor be cut down to another tenant's. */
  private isUsable(target: Target): boolean {
    if (target.kind === "memory") return true;
    const registry = this.program.state(Registry);
    const system = this.databases.system().target;
    const isFixed = this.template === null;
    if (system.kind !== "memory" && registry.keyOf(system) === registry.keyOf(target))
      return isFixed && target.kind !== "file";
    if (target.kind === "file") return true;
    const database = /\/\/[^/]*\/([^?]*)/.exec(target.url)?.[1] ?? "";
    if ([database, target.schema ?? ""].some((name) => utf8Length(name) > MAX_NAME_BYTES)) return false;
    if (this.template?.kind !== "postgres") return true;
    return this.template.schema?.includes(TENANT_HOLE)
      ? !SERVER_SCHEMAS.test(target.schema ?? "")
      : !SERVER_DATABASES.test(database);
  }

  /** Names that may have a database, in any order. */
  *candidates(ctx: Context): Steps<string[]> {
    const { template } = this;
    const namesBy = (pattern: RegExp, found: readonly string[]) =>
      found.flatMap((text) => pattern.exec(text)?.[1] ?? []);
    if (template?.kind === "file") {
      const pieces = template.path.split(/[/\\]/);
      const place = pieces.findIndex((piece) => piece.includes(TENANT_HOLE));
      const folder = pieces.slice(0, place).map((piece) => `${piece}/`);
      const names = namesBy(patternOf(pieces[place]), this.program.host.listFolder(folder.join("")) ?? []);
      return names.filter((name) => this.program.host.sqlite.exists(template.path.replaceAll(TENANT_HOLE, name)));
    }
    if (template?.kind !== "postgres" || template.url.includes(TENANT_HOLE) || template.schema === null) {
      return fail("tenants can be listed only when each has a SQLite file or a PostgreSQL schema that Quillo makes");
    }
    const driver = this.program.state(Registry).driverFor({ ...template, schema: "pg_catalog" });
    const { rows } = yield* wait(driver.run(ownQuery(ctx, "postgres", "select nspname from pg_namespace")));
    return namesBy(
      patternOf(template.schema),
      (rows as { nspname: string }[]).map((row) => row.nspname),
    );
  }
}
