import { rmSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { programFolder, send, serve } from "../support/quillo.ts";

// Each of these would fill the heap. The small one keeps the tests quick.
const HEAP = { NODE_OPTIONS: "--max-old-space-size=160 --max-semi-space-size=8" };

const GREEDY = {
  comprehension: "len(for i in 0..n => i)",
  records: "len(for i in 0..n => { i, pair: [i, i] })",
  pushes: "{ let xs = []; while true { xs = push(xs, [len(xs)]) } }",
  ranges: "len(for i in 0..n => range(2000000 + i))",
  operator_ranges: "len(for i in 0..n => 0..(2000000 + i))",
  callback: "len(map(0..4000000, (i) => { i, pair: [i, i] }))",
  markup: "<ul>{for i in 0..n => <li>{i}</li>}</ul>",
  wide_markup: '{ let s = repeat("x", 1000000); <ul>{for i in 0..400 => <li>{s}</li>}</ul> }',
  doubled_markup: "{ let h = <b>é€</b>; for _ in 0..25 { h = <i>{h}{h}</i> }; h }",
  escapes: '<p>{repeat("<", 20000000)}</p>',
  doubled_text: '{ let s = "€"; for _ in 0..28 { s = s + s }; s }',
  doubled_template: '{ let s = "€"; for _ in 0..28 { s = `${s}${s}` }; s }',
  doubled_list: "{ let xs = [1]; for _ in 0..40 { xs = xs + xs }; len(xs) }",
  doubled_spread: "{ let xs = [1]; for _ in 0..40 { xs = [...xs, ...xs] }; len(xs) }",
  copies: '{ let s = repeat("x", 5000000); len(for i in 0..n => upper(s)) }',
  joined_texts: '{ let xs = for i in 0..200 => repeat("x", 5000000) + i; len(map(xs, (x) => x[3])) }',
  repeat: 'repeat("x", 99000000)',
  keys: "{ let m = {}; for i in 0..n { m = set(m, `k${i}`, i) }; len(m) }",
  flatten: "{ let row = range(20000); len(flatten(for _ in row => row)) }",
  join: '{ let s = repeat("x", 20000); join(for _ in 0..20000 => s, "") }',
  replace: '{ let s = repeat("x", 20000); replace(s, "x", s) }',
  split: 'len(split(repeat("ab,", 8000000), ","))',
  characters: 'len(for c in repeat("€", 20000000) => 1)',
  matches: 'len(re.find_all(repeat("ab", 5000000), "."))',
  regex_replace: '{ let s = repeat("x", 20000); re.replace(s, "x", s) }',
  enumerate: "len(enumerate(range(4000000)))",
  zip: "{ let xs = range(4000000); len(zip(xs, xs)) }",
  shared_text: '{ let x = [repeat("x", 1000)]; for _ in 0..40 { x = [x, x] }; str(x) }',
  shared_json: '{ let x = [repeat("x", 1000)]; for _ in 0..40 { x = [x, x] }; x }',
  shared_markup: '{ let x = [repeat("x", 1000)]; for _ in 0..40 { x = [x, x] }; <p>{x}</p> }',
  across_waits: "{ let xs = []; while true { xs = push(xs, range(20000)); sleep(0) } }",
  attempted: "attempt(() => len(for i in 0..n => i))",
};

const routes = Object.entries(GREEDY).map(([name, code]) => `route GET /${name} = ${code}`);
const folder = programFolder({
  "main.qwe": `let n = 200000000\n${routes.join("\n")}
    route GET /garbage { let total = 0; for i in 0..100 { total += len(range(500000)) }; total }
    route GET /large = len(for i in 0..300000 => { i })`,
});

let server: Awaited<ReturnType<typeof serve>>;
beforeAll(async () => {
  server = await serve(folder, "--no-check", HEAP);
});
afterAll(async () => {
  await server.stop();
  rmSync(folder, { recursive: true });
});

test.each(Object.keys(GREEDY))("a request that would fill the heap fails alone: %s", async (name) => {
  const answer = await send(server.port, { send: `GET /${name}` });
  expect(answer.status).toBe(500);
  await expect
    .poll(server.log)
    .toMatch(new RegExp(`main.qwe:\\d+: .*out of memory.*${answer.headers["x-request-id"]}`));
  expect((await send(server.port, { send: "GET /_quillo/health" })).body).toBe("ok");
});

test("garbage does not count, nor does a large value that fits", async () => {
  expect((await send(server.port, { send: "GET /garbage" })).body).toBe("50000000");
  expect((await send(server.port, { send: "GET /large" })).body).toBe("300000");
});
