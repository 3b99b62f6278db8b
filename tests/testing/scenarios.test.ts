import { expect, test } from "vitest";
import { runExamples } from "../../tools/refcheck/pool.mjs";
import { example } from "../support/refcheck.ts";

/** A name, a program, its scenario and the output that both hosts must give. */
const SCENARIOS = [
  [
    "cookies follow their path and their age",
    'route GET /set = set_cookie("a", "1", { path: "/in", max_age: "1m" })\nroute GET /*rest = cookie("a") ?? "none"',
    'let v = visitor()\nlet seen = p => quietly(() => v.get(p).body)\nseen("/set")\nprint(seen("/in/x"), seen("/inner"))\nadvance(61)\nprint(seen("/in"))',
    "1 none\n(61s later)\nnone",
  ],
  [
    "odd text survives a request and the sandbox's boundary",
    'db.open(":memory:")\nroute POST /:p = db.one("select ? as p, ? as a, ? as n, ? as f", p, request.form["a&b"], 9007199254740993, 2.0)',
    'print(quietly(() => visitor().post("/é ü", { form: { "a&b": "x=\\0😀+" } })).json)\nprint("\\0", "a\\rb")',
    '{ p: "é ü", a: "x=\\0😀+", n: 9007199254740993, f: 2.0 }\n␀ a␍b',
  ],
  [
    "waits overlap, and take no real time",
    "let start = now()",
    'parallel(() => { sleep(200_000)\nprint("late") }, () => { sleep(100_000)\nprint("early") })\nprint(now() - start)',
    "early\nlate\n200000",
  ],
  [
    "SQLite has the same clock, and the same errors",
    'db.open("a.db")\ndb.exec("create table t (id integer primary key, at text default current_timestamp); create index i on t (date(at))")',
    'advance("1d")\nprint(db.one("insert into t (id) values (1) returning at, unixepoch() as s, date(\'now\', \'+1 month\') as d"))\nlet e = db.exec("insert into t (id) values (1)")\nprint(db.error_kind(e), e.error)\nprint(db.query(`select nope as ${sql_name("unchecked")}`).error)',
    '(1d later)\n{ at: "2027-01-16 09:30:00", s: 1800091800, d: "2027-02-16" }\nunique UNIQUE constraint failed: t.id\nno such column: nope',
  ],
  [
    "a tool's value keeps its kind, and a map named result is not unwrapped",
    '/// a\nfn mcp big() -> int = 9007199254740993\n/// b\nfn mcp boxed() -> map = { result: 1 }\n/// c\nfn mcp digits() -> str = "12"',
    'let ai = ai_client()\nprint(quietly(() => map(["big", "boxed", "digits"], name => ai.call(name).value)))',
    '[9007199254740993, { result: 1 }, "12"]',
  ],
  [
    "a stub reads the request, and answers as a route would",
    'fn fetch() = http.post("https://a.example/x", { n: 1 }).json',
    'stub_http("https://a.example", sent => respond(201, { got: sent.json.n, by: sent.method }))\nprint(fetch())',
    'http: POST https://a.example/x -> 201\n{ got: 1, by: "POST" }',
  ],
  [
    "a refusal is an error value where nothing reads its status",
    `let URL = "https://a.example/"
fn send() = http.post(URL, {})
fn passed() { http.post(URL, {})?; "paid" }
fn helped() { let paid = send()?; paid.json.id }
fn dropped() { http.put(URL, {}); "paid" }
fn looped() { for _ in 0..2 { http.delete(URL)? }; "paid" }
fn fetched() = http.get(URL)?.body`,
    `stub_http(URL, _ => respond(402, { id: 1 }))
print(quietly(() => map([passed, helped, dropped, looped, fetched], work => is_err(attempt(work)))))`,
    "[true, true, true, true, true]",
  ],
  [
    "a refusal stays an answer where its status is read, and may be ignored",
    `let URL = "https://a.example/"
fn send() = http.post(URL, {})
fn accepted(answer) = answer.ok
fn helped() = accepted(send()?)
fn taken() { let { status } = http.post(URL, {})?; status }
fn matched() = match http.post(URL, {}) { { status: 402 } => "declined", _ => "paid" }
fn listed() = for answer in map([1], _ => http.post(URL, {})) => answer.status
fn worded() = http.post(URL, {})?.json.error
fn ignored() { let _ = http.post(URL, {}); "sent" }`,
    `stub_http(URL, _ => respond(402, { error: "no funds" }))
print(quietly(() => [helped(), taken(), matched(), listed(), worded(), ignored()]))`,
    '[false, 402, "declined", [402], "no funds", "sent"]',
  ],
];

test.each(["sandbox", "node"])("scenarios give their transcripts on the %s host", async (host) => {
  const outcomes = await runExamples(
    SCENARIOS.map(([, source, scenario]) => example(source, { scenario })),
    host,
  );
  expect(SCENARIOS.map(([name], index) => [name, outcomes[index]])).toEqual(
    SCENARIOS.map(([name, , , output]) => [name, { output, problem: null }]),
  );
});

test("no example sees anything of another, and chance repeats on both hosts", async () => {
  const same = example(`db.open("a.db")
    print(is_err(read_file("left.txt")), db.exec("create table t (a)").error, env("HOME"), env("PATH"))
    print(uuid(), random(), crypto.token(), db.one("select random() as r"))
    write_file("left.txt", "x")`);
  const outcomes = [...(await runExamples([same, same], "sandbox")), ...(await runExamples([same, same], "node"))];
  expect(outcomes[0].output).toMatch(/^true null null null\n/);
  expect(outcomes).toEqual(Array(4).fill({ output: outcomes[0].output, problem: null }));
});
