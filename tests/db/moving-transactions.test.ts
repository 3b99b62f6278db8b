import { join } from "node:path";
import { expect, test } from "vitest";
import type { Host } from "../../runtime/context/host.ts";
import { programCalls } from "../../runtime/db/calls.ts";
import { openSqlite } from "../support/sqlite.ts";
import { loaded } from "./loaded.ts";

const RECURSIVE = "with recursive up(n) as (select 1 union all select n + 1 from up where n < 3) select * from up";

test("a transaction that is overtaken as it moves to a helper starts again, and loses no update", async () => {
  let overtake = () => {};
  // The other process writes just after the server's own connection has let go of the lock.
  const adjust = ({ sqlite }: Host) => {
    const { open } = sqlite;
    sqlite.open = (path) => {
      const connection = open(path);
      const prepare = (sql: string) => {
        const statement = connection.prepare(sql);
        const run: typeof statement.run = (values) => {
          const result = statement.run(values);
          if (sql === "rollback") overtake();
          return result;
        };
        return { ...statement, run };
      };
      return { ...connection, prepare };
    };
  };
  const source = 'db.open("app.db"); db.exec("create table hits (n integer); insert into hits values (0)")?';
  const { program, folder } = await loaded(source, { adjust });
  overtake = () => {
    overtake = () => {};
    openSqlite(join(folder, "app.db")).exec("update hits set n = n + 10").close();
  };
  const { transaction, one, exec, query }: any = programCalls;
  const seen: number[] = [];
  await transaction(program.newContext(), async (ctx: unknown) => {
    const { n } = await one(ctx, "select n from hits");
    seen.push(n);
    await exec(ctx, "update hits set n = ?", n + 1);
    return query(ctx, RECURSIVE);
  });
  expect([seen, await one(program.newContext(), "select n from hits")]).toEqual([[0, 10], { n: 11 }]);
});
