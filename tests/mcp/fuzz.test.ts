import fc from "fast-check";
import { expect, test } from "vitest";
import { ACCOUNTS, start } from "./running.ts";
import { answering, expectValid, expectValidResponse, headersFor, initialize, MODERN, message, pick } from "./wire.ts";

const APP = `${ACCOUNTS}
type Line = { name: str, price: dec, more: list<Line> = [] }
fn mcp order(lines: list<Line>, day: date?, extra: any = 1) -> list<Line> { about("Size?", { s: "S" }, "s"); lines }`;

const ARGS = { lines: [{ name: "tea", price: "1.50", more: [{ name: "milk", price: 1 }] }], day: "2027-01-01" };

/** Replaces or removes the part that the choices lead to. */
function mutated(value: any, choices: number[], replacement: unknown): unknown {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (choices.length === 0 || keys.length === 0) return replacement;
  const key = keys[choices[0] % keys.length];
  const inner = mutated(value[key], choices.slice(1), replacement);
  return Array.isArray(value) ? value.with(Number(key), inner) : { ...value, [key]: inner };
}

function bodies(valid: object[]) {
  const odd = fc.constantFrom(
    undefined,
    "__proto__",
    "tools/call",
    "initialize",
    MODERN,
    "2025-03-26",
    2 ** 60,
    -0,
    "\ud800",
    "\0",
  );
  const junk = fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }));
  const changed = fc
    .tuple(fc.constantFrom(...valid), fc.array(fc.nat(), { minLength: 1, maxLength: 5 }), junk)
    .map(([sent, choices, replacement]) => mutated(sent, choices, replacement));
  const text = fc
    .oneof(changed, changed, changed, fc.jsonValue(), fc.array(changed, { maxLength: 3 }))
    .map((sent) => JSON.stringify(sent));
  const spliced = fc
    .tuple(text, fc.nat(400), fc.nat(3), fc.string({ unit: "binary", maxLength: 2 }))
    .map(([whole, at, cut, added]) => whole.slice(0, at) + added + whole.slice(at + cut));
  return [
    ...fc.sample(fc.oneof(text, text, spliced), { seed: 2027, numRuns: 1500 }),
    "[".repeat(100_000),
    `{"id":1e999}`,
  ];
}

function expectWellFormed(text: string) {
  expect(text).not.toContain("\n");
  for (const response of [JSON.parse(text)].flat()) {
    expect(response.error?.code).not.toBe(-32603);
    if (response.error) expectValid("JSONRPCErrorResponse", response);
    else expect(response).toEqual({ jsonrpc: "2.0", id: expect.anything(), result: expect.any(Object) });
    if (response.result?.content && response.result.resultType) expectValidResponse("tools/call", response);
  }
}

const validMessages = (asked: any) => [
  message("tools/list"),
  message("server/discover"),
  message("tools/call", { name: "order", arguments: ARGS }),
  message("tools/call", { name: "order", arguments: ARGS, ...answering(asked, pick("s")) }),
  initialize("2025-03-26", {}),
  { jsonrpc: "2.0", id: "a", method: "tools/call", params: { name: "order", arguments: ARGS } },
  { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } },
  { jsonrpc: "2.0", id: "question-1", result: pick("s") },
];

test("over stdio, any line gets a well-formed answer unless it needs none", async () => {
  const { stdio, log } = await start(APP);
  const ai = stdio();
  for (const line of bodies(validMessages(await ai.call("order", ARGS)))) {
    await ai.write(line);
    const [answer, more] = ai.lines.splice(0);
    expect(more).toBeUndefined();
    if (answer !== undefined) expectWellFormed(answer);
    else if (line.trim())
      for (const sent of [JSON.parse(line)].flat())
        expect(sent, line).not.toMatchObject({ id: expect.anything(), method: expect.anything() });
  }
  expect(log()).toBe("");
  expect((await ai.converse("order", ARGS, pick("s"))).result.structuredContent.result).toHaveLength(1);
});

test("over HTTP, so does any body", async () => {
  const { signIn, endpoint, log } = await start(`db.open("app.db")${APP}`, { settings: { maxToolCalls: 1e6 } });
  const ada = await signIn("ada");
  const statuses = new Set<number>();
  for (const body of bodies(validMessages(await ada.ai.call("order", ARGS)))) {
    const [, method, name] = /"method":"([\w/]*)"(?:.*?"name":"(order)")?/.exec(body) ?? [];
    const headers = body.includes(MODERN)
      ? headersFor({ method, params: { name } })
      : { "content-type": "application/json" };
    const answer = await endpoint({ ...headers, ...ada.headers }, body);
    statuses.add(answer.status);
    if (answer.status !== 202) expectWellFormed(answer.body);
  }
  expect([[...statuses].sort(), log()]).toEqual([[200, 202, 400, 404], ""]);
  expect((await ada.ai.converse("order", ARGS, pick("s"))).result.isError).toBeUndefined();
});
