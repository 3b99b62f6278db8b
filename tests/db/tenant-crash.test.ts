import { expect, test } from "vitest";
import { programCalls, tenantExists, tenants } from "../../runtime/db/calls.ts";
import { systemSql } from "../../runtime/db/system-sql.ts";
import { newTenant, withTenant } from "../../runtime/web/tenants.ts";
import { send, serve } from "../support/quillo.ts";
import { folderWith } from "../web/support.ts";
import { linesOf, onBothEngines } from "./engines.ts";
import { loaded } from "./loaded.ts";

const MIGRATIONS = { "migrations/1.sql": "create table staff (name text)" };
const aMinuteLater = (host: { now(): number }) => {
  host.now = () => Date.now() + 60_000;
};

onBothEngines(({ tenantTarget }) => {
  test("kill -9 during `new_tenant` leaves no tenant, and the name can be had again", async () => {
    const source = `db.open("${tenantTarget()}"); db.migrate()
      let is_half_made = false
      route POST /:name = new_tenant(name, () => {
        db.exec("insert into staff values ('half')")?
        is_half_made = true
        sleep(60_000)
      })
      route GET / = is_half_made`;
    const folder = folderWith({ ...MIGRATIONS, "main.qwe": source });
    const server = await serve(folder, "--log", "off");
    const lost = send(server.port, { send: "POST /kiln" }).catch(() => null);
    await expect.poll(async () => (await send(server.port, { send: "GET /" })).body, { timeout: 20_000 }).toBe("true");
    await server.stop("SIGKILL");
    await lost;

    const ctx = (await loaded(source, { folder, adjust: aMinuteLater })).program.newContext();
    expect([await tenants(ctx), await tenantExists(ctx, "kiln")]).toEqual([[], false]);
    await newTenant(ctx, "kiln", (inner) => programCalls.exec(inner, "insert into staff values ('owner')"));
    expect(await withTenant(ctx, "kiln", (inner) => programCalls.query(inner, "select * from staff"))).toEqual([
      { name: "owner" },
    ]);
  });

  test("a claim that outlives its finished tenant removes nothing", async () => {
    const source = `db.open("${tenantTarget()}"); db.migrate()`;
    const folder = folderWith({ ...MIGRATIONS, "main.qwe": source });
    const first = (await loaded(source, { folder })).program.newContext();
    await newTenant(first, "kiln", () => null);
    await systemSql(first, "insert into _quillo_tenants (name, holder, busy_until) values ('kiln', 'dead', 1)");
    expect(await tenants((await loaded(source, { folder })).program.newContext())).toEqual(["kiln"]);
  });

  test("a setup that was overtaken reports no success, and leaves the other's tenant alone", async () => {
    const source = `db.open("${tenantTarget()}"); db.migrate()`;
    const folder = folderWith({ ...MIGRATIONS, "main.qwe": source });
    const slow = (await loaded(source, { folder })).program.newContext();
    const other = (await loaded(source, { folder, adjust: aMinuteLater })).program.newContext();
    const result = await newTenant(slow, "kiln", async () => {
      await newTenant(other, "kiln", (inner) => programCalls.exec(inner, "insert into staff values ('other')"));
      return "made";
    });
    expect(result).toMatchObject({ kind: "conflict" });
    expect(await withTenant(slow, "kiln", (inner) => programCalls.query(inner, "select * from staff"))).toEqual([
      { name: "other" },
    ]);
  });

  test("a database error that the setup never looked at leaves no tenant", async () => {
    const source = `db.open("${tenantTarget()}"); db.migrate()
      print(is_err(new_tenant("kiln", () => { let added = db.exec("insert into nothing values (1)"); "made" })), db.tenants())`;
    expect(await linesOf(source, MIGRATIONS)).toEqual(["true []"]);
  });
});
