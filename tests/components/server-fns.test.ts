import { expect, test } from "vitest";
import { site } from "./support.ts";

const PROGRAM = `
type Pet = { name: str, legs: int = 4 }
server fn echo(value) = value
server fn adopt(pets: list<Pet>, note: str = "none") = [pets, note]
server fn refuse() = err({ why: "no" })
server fn secret() = read_file("missing.txt")
server fn teapot() = reply 418 "short and stout"
server fn broken() = unwrap(err("the real reason"))
server fn caller() = [request.method, session()]
component Caller() = <p onclick={() => [echo, adopt, refuse, secret, teapot, broken, caller]}/>
route GET / = <Caller/>
fn helper() = 1
/// Only a tool.
fn mcp tool() -> int = 1
`;

test("a server fn answers with its value or its error", async () => {
  const { call } = await site(PROGRAM);
  const values = '[3.0,{"$dec":"0.30"},{"$int":"9007199254740993"},{"b":1,"7":2},{"$":["$x",1]},{"$float":"nan"}]';
  expect(await call("echo", `[${values}]`)).toBe(`200 {"ok":${values}}`);
  expect(await call("adopt", [[{ name: "Rex", admin: true }]])).toBe('200 {"ok":[[{"name":"Rex","legs":4}],"none"]}');
  expect(await call("refuse", [])).toBe('200 {"err":{"why":"no"}}');
  expect(await call("secret", [])).toBe('200 {"err":"internal error"}');
  expect(await call("teapot", [])).toBe("418 short and stout");
  expect(await call("broken", [])).toBe("500 internal error");
  expect(await call("caller", [])).toBe('200 {"ok":["POST",{}]}');
});

test("a call that is not well made is refused", async () => {
  const { call, url } = await site(PROGRAM);
  for (const body of ["", "[1", "{}", "[]", "[1,2]", '[{"$html":"<b>"}]', '[{"$dec":"x"}]', `${"[".repeat(9999)}`]) {
    expect(await call("echo", body)).toMatch(/^400 /);
  }
  expect(await call("adopt", [[{ name: 1 }]])).toMatch(/^400 .*pets\[0\]\.name/);
  for (const name of ["helper", "tool", "constructor"]) expect(await call(name, [])).toMatch(/^404 /);
  expect(await call("echo", [1], { "sec-fetch-site": "same-site" })).toMatch(/^403 /);
  expect(await call("echo", [1], { origin: "http://other.test" })).toMatch(/^403 /);
  expect(await call("echo", [1], { origin: url })).toMatch(/^200 /);
  expect(await call("echo", [1], { "content-type": "text/plain" })).toMatch(/^415 /);
  expect((await fetch(`${url}/_quillo/rpc/echo`)).status).toBe(405);
});
