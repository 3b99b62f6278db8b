import { createHash, createHmac } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { runSource } from "../support/in-process.ts";
import { programFolder, quillo, serve } from "../support/quillo.ts";
import { listenOnLoopback } from "./loopback.ts";

const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const HEX = EVERY_BYTE.toString("hex");

const ROUTES = `
route POST /echo = request.bytes
route POST /hex = hex.encode(request.bytes)
route POST /text = is_err(request.body) ? "not text" : request.body
route POST /form = request.form
route GET /typed = respond(200, bytes("<script>"), { "content-type": request.query.type })
route GET /trusted = respond(200, bytes("<p>"), { "content-type": "text/html", "content-security-policy": "default-src 'self'" })
route GET /pieces = stream(send => { send(bytes([255, 0]))
  send("é") }, { type: request.query.type })
`;

describe("a served program", () => {
  let server: Awaited<ReturnType<typeof serve>>;
  beforeAll(async () => {
    server = await serve(programFolder({ "main.qwe": ROUTES }));
  });
  afterAll(() => server.stop());
  const post = (path: string, body: Buffer, type: string) =>
    fetch(server.url + path, { method: "POST", body: new Uint8Array(body), headers: { "content-type": type } });
  const field = (value: Buffer) =>
    Buffer.concat([
      Buffer.from('--b\r\ncontent-disposition: form-data; name="n"\r\n\r\n'),
      value,
      Buffer.from("\r\n--b--\r\n"),
    ]);

  it("takes and sends every byte unchanged", async () => {
    const large = Buffer.concat(Array(2000).fill(EVERY_BYTE));
    const answer = await post("/echo", large, "image/png");
    expect(answer.headers.get("content-type")).toBe("application/octet-stream");
    expect(large.equals(Buffer.from(await answer.arrayBuffer()))).toBe(true);
  });

  it("keeps the byte order mark and line ends that a webhook's signature covers", async () => {
    const body = Buffer.from('\ufeff{"a": 1}\r\n');
    expect(await (await post("/hex", body, "application/json")).text()).toBe(body.toString("hex"));
  });

  it("reads a body by its charset, and never guesses", async () => {
    const body = Buffer.from([0x80, 0xfc]);
    expect(await (await post("/text", body, "text/plain")).text()).toBe("not text");
    expect(await (await post("/text", body, "text/plain; charset=windows-1252")).text()).toBe("€ü");
  });

  it("refuses a form's field that is not text in its charset", async () => {
    const type = "multipart/form-data; boundary=b";
    const refused = await post("/form", field(Buffer.from("Müller", "latin1")), type);
    expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining("`n` is not UTF-8")]);
    expect(await (await post("/form", field(Buffer.from("a\ufffd")), type)).json()).toEqual({ n: "a\ufffd" });
    const legacy = "application/x-www-form-urlencoded; charset=";
    expect((await post("/form", Buffer.from("n=%82"), `${legacy}shift_jis`)).status).toBe(400);
    expect(await (await post("/form", Buffer.from("n=%80"), `${legacy}windows-1252`)).json()).toEqual({ n: "€" });
  });

  it.each([
    ["/typed?type=text/html", "attachment", "sandbox"],
    ["/typed?type=image/svg%2Bxml", "attachment", "sandbox"],
    ["/typed?type=image/png", null, null],
    ["/trusted", null, "default-src 'self'"],
  ])("lets no bytes run as a page unless the route has its own policy: %s", async (path, disposition, policy) => {
    const { headers } = await fetch(server.url + path);
    expect([headers.get("content-disposition"), headers.get("content-security-policy")]).toEqual([disposition, policy]);
  });

  it("streams bytes, but not into a page", async () => {
    const pieces = async (type: string) => (await fetch(`${server.url}/pieces?type=${type}`)).arrayBuffer();
    expect(Buffer.from(await pieces("application/zip")).toString("hex")).toBe("ff00c3a9");
    await expect(pieces("text/html")).rejects.toThrow();
  });
});

describe("http.*", () => {
  let other: Awaited<ReturnType<typeof listenOnLoopback>>;
  beforeAll(async () => {
    other = await listenOnLoopback(async (request, response) => {
      const body = await buffer(request);
      const headers = { "content-type": request.headers["content-type"] ?? "" };
      if (request.url === "/echo") return void response.writeHead(200, headers).end(body);
      const form = await new Response(body, { headers }).formData();
      const described = [...form].map(async ([name, value]) =>
        typeof value === "string"
          ? [name, value]
          : [name, value.name, value.type, Buffer.from(await value.arrayBuffer()).toString("hex")],
      );
      response.end(JSON.stringify(await Promise.all(described)));
    });
  });
  afterAll(() => other.close());

  it("sends and gets bytes, and gives no text for them", async () => {
    const { printed } = await runSource(`let got = http.put("${other.url}/echo", hex.decode("${HEX}")?)?
      print(hex.encode(got.bytes), got.body)
      print(http.put("${other.url}/echo", bytes([128]), { "content-type": "text/plain; charset=cp1252" })?.body)`);
    expect(printed).toMatch(new RegExp(`^${HEX} err\\("the body is not valid UTF-8 text.*\n€\n$`));
  });

  it("sends a map as the form that its content type names", async () => {
    const { printed } =
      await runSource(`let file = { filename: "a\\"\\r\\né.png", type: "image/png", content: hex.decode("${HEX}")? }
      print(http.post("${other.url}/form", { tag: [1, "é"], none: null, file }, { "Content-Type": "multipart/form-data" })?.body)
      print(http.post("${other.url}/form", { a: "b&c=d" }, { "content-type": "application/x-www-form-urlencoded" })?.body)`);
    expect(
      printed
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toEqual([
      [
        ["tag", "1"],
        ["tag", "é"],
        ["file", 'a"\r\né.png', "image/png", HEX],
      ],
      [["a", "b&c=d"]],
    ]);
  });
});

it("passes bytes through visitor() and stub_http", () => {
  const tests = `test "bytes" {
    let data = hex.decode("${HEX}")?
    expect(visitor().post("/echo", { body: data }).bytes, data)
    expect(visitor().post("/text", { body: data }).body, "not text")
    expect(visitor().get("/pieces?type=application/zip").bytes, bytes([255, 0, 195, 169]))
    stub_http("https://files.example/", sent => sent.bytes)
    expect(http.post("https://files.example/", data)?.bytes, data)
  }`;
  const { status, stdout, stderr } = quillo(programFolder({ "main.qwe": ROUTES, "a.test.qwe": tests }), "test");
  expect(status, stdout + stderr).toBe(0);
});

it.each(["sha256", "sha384", "sha512", "sha1", "md5"])("hashes and signs bytes by %s", async (hash) => {
  const { printed } = await runSource(`let data = hex.decode("${HEX}")?
    print(crypto.hash(data, { hash: "${hash}" }), crypto.hmac(data, "é", { hash: "${hash}", encoding: "base64" }))`);
  const signature = createHmac(hash, EVERY_BYTE).update("é").digest("base64");
  expect(printed).toBe(`${createHash(hash).update(EVERY_BYTE).digest("hex")} ${signature}\n`);
});
