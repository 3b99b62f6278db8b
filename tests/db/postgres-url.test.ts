import { expect, test } from "vitest";
import { planConnection } from "../../runtime/hosts/node/postgres-config.ts";

const plan = (rest: string, variables: Record<string, string> = {}) =>
  planConnection(`postgres://${rest}`, { folder: ".", env: (name) => variables[name] });

test("libpq's variables fill what the URL leaves out", () => {
  const variables = { PGSSLMODE: "disable", PGHOST: "db.example", PGPORT: "6543", PGUSER: "ida", PGPASSWORD: "pw" };
  expect(plan("/shop", variables).attempts).toMatchObject([
    { host: "db.example", port: 6543, user: "ida", password: "pw", database: "shop", ssl: false },
  ]);
  expect(plan("app@db.example/shop?sslmode=require", variables)).toMatchObject({ sslmode: "require" });
});

test("escapes are decoded, and a plus sign is no space", () => {
  expect(plan("a%40b:p%2F+@[::1]:5433/my%20shop?application_name=a+b&options=-c%20x%3D1").attempts[0]).toMatchObject({
    ...{ user: "a@b", password: "p/+", host: "::1", port: 5433, database: "my shop" },
    ...{ application_name: "a+b", options: "-c x=1" },
  });
});

test("sslrootcert=system checks the name against the public authorities", () => {
  const { sslmode, attempts } = plan("localhost/shop?sslrootcert=system");
  expect([sslmode, attempts.map(({ ssl }) => ssl)]).toEqual(["verify-full", [{}]]);
});

test.each([
  ["sslmdoe=disable", "unknown parameter `sslmdoe`"],
  ["sslrootcert=system&sslmode=require", "needs sslmode=verify-full"],
  ["channel_binding=yes", "channel_binding must be one of"],
  ["connect_timeout=soon", "whole number"],
  ["target_session_attrs=standby", "must be one of any"],
])("%s is refused", (query, message) => expect(() => plan(`db.example/shop?${query}`)).toThrow(message));
