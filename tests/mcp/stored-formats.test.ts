import { join } from "node:path";
import { expect, test } from "vitest";
import { programFolder } from "../support/quillo.ts";
import { openSqlite } from "../support/sqlite.ts";
import stored from "./fixtures/stored-format-1.json" with { type: "json" };
import { start } from "./running.ts";

test("tokens, grants and clients that were stored in format 1 still work", async () => {
  const folder = programFolder({ "main.qwe": stored.program });
  for (const [file, statements] of Object.entries(stored.databases)) {
    const database = openSqlite(join(folder, file));
    database.exec(statements.join(";"));
    database.close();
  }
  const { bearer, signIn, http } = await start(stored.program, {
    beside: { folder, clock: { now: stored.now } },
    env: { QUILLO_SECRET: stored.secret },
  });

  const ai = bearer(stored.token);
  expect(await ai.names()).toEqual(["show"]);
  expect((await ai.call("show")).text).toBe('north { user: "ada", credit: 4.20m, id: 9007199254740993 }');
  expect((await bearer(stored.grant.access_token).call("show")).status).toBe(200);

  const ada = await signIn("ada", { host: "north.localhost" });
  expect(await ada.tokens()).toMatchObject([{ label: "Laptop", made: stored.now }, { client: "Chat" }]);
  expect((await ada.request("GET", stored.authorize)).body).toContain("Chat");
  const form = new URLSearchParams({
    grant_type: "refresh_token",
    client_id: stored.client_id,
    refresh_token: stored.grant.refresh_token,
  });
  expect(
    (await http("POST", "/_quillo/oauth/token", { "content-type": "application/x-www-form-urlencoded" }, `${form}`))
      .status,
  ).toBe(200);
});
