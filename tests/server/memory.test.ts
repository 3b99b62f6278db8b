import { rmSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { programFolder, send, serve } from "../support/quillo.ts";
import { folderWith, running } from "../web/support.ts";
import { PATIENCE } from "./support.ts";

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
  capitals: 'upper(repeat("ΐ", 25000000))',
  padding: 'pad_end("", 90000000, "ab")',
  hex: 'hex.encode(repeat("€", 10000000))',
  base64: 'base64.encode(repeat("€", 12000000))',
  url_escapes: 'url_encode(repeat("€", 25000000))',
  bad_url_escapes: 'url_decode(repeat("%ff ", 2500000))',
  json_escapes: 'json.stringify(repeat(chr(1), 25000000) + "€")',
  script_escapes: '<script>let a = {repeat("<", 10000000)}</script>',
  csv_rows: 'csv.parse(repeat("a\\n", 5000000))',
  regex_matches: 're.replace(repeat("a", 10000000), "a", "b")',
  markdown_marks: 'markdown(repeat("*a* ", 1000000))',
  markdown_pieces: 'markdown(repeat("a-", 5000000))',
  markdown_address: 'markdown("[a](" + repeat("€", 3000000) + ")")',
  date_pattern: 'date.format("2020-09-01", repeat("M ", 5000000))',
  across_waits: "{ let xs = []; while true { xs = push(xs, range(20000)); sleep(0) } }",
  attempted: "attempt(() => len(for i in 0..n => i))",
};

const routes = Object.entries(GREEDY).map(([name, code]) => `route GET /${name} = ${code}`);
const folder = programFolder({
  "main.qwe": `let n = 200000000\n${routes.join("\n")}
    route GET /garbage { let total = 0; for i in 0..100 { total += len(range(500000)) }; total }
    route GET /spaces = len(url_decode(repeat("+", 6000000)))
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
  expect((await send(server.port, { send: "GET /spaces" })).body).toBe("6000000");
});

test("a job that would fill the heap fails alone, in a program with no route", async () => {
  const source = "every(10, () => len(for i in 0..200000000 => i))";
  const { port, log } = await running(folderWith({ "main.qwe": source }), "--no-check", HEAP);
  await expect.poll(log, PATIENCE).toMatch(/out of memory.*\[job /);
  expect((await send(port, { send: "GET /_quillo/health" })).body).toBe("ok");
});
