import type { ServerResponse } from "node:http";
import { listenOnLoopback } from "../../outside/loopback.ts";
import { expect, pageOf, test } from "./fixtures.ts";

test("a model's first word is on the page before its second exists", async ({ page, open }) => {
  let model: ServerResponse | undefined;
  const { url, close } = await listenOnLoopback((_, response) => {
    model = response.writeHead(200, { "content-type": "text/event-stream" });
    model.write('data: {"text":"Hello"}\n\n');
  });
  await open(`
    route POST /ask = stream(send => http.stream("${url}", event => send(event.text), { body: request.json }))
    component Chat() {
      state text = ""
      fn put() {
        let outcome = receive("/ask", words => text = text + words, { body: { question: "?" } })
        text = text + (is_err(outcome) ? " (cut)" : ".")
      }
      <div><button onclick={put}>ask</button><output>{text}</output></div>
    }
    ${pageOf("<Chat/>")}`);
  await page.click("button");
  await expect(page.locator("output")).toHaveText("Hello");
  model?.end('data: {"text":" there"}\n\n');
  await expect(page.locator("output")).toHaveText("Hello there.");
  close();
});

test("a chosen file reaches a server fn and a route as its bytes", async ({ page, open }) => {
  await open(`
    server fn save(name: str, content: bytes, all: list<bytes>) = [name, hex.encode(content), len(all)]
    route POST /upload = read_bytes(request.files.logo)?
    component Picker() {
      state shown = ""
      fn choose(event) {
        let file = event.files[0]
        let saved = save(file.name, file, event.files)
        let posted = http.post("/upload", { logo: file }, { "content-type": "multipart/form-data" })?
        shown = str([saved, hex.encode(posted.bytes), is_err(posted.body)])
      }
      <div><input type="file" aria-label="Logo" onchange={choose}/><output>{shown}</output></div>
    }
    ${pageOf("<Picker/>")}`);
  await page.setInputFiles("input", { name: "a.png", mimeType: "image/png", buffer: Buffer.from("89ff00", "hex") });
  await expect(page.locator("output")).toHaveText('[["a.png", "89ff00", 1], "89ff00", true]');
});
