import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runSource } from "../support/in-process.ts";
import { folderWith, site } from "./support.ts";

const SOURCE = `route POST /save = save_upload(request.files.f, request.query.p)
  route POST /delete = delete_file(request.query.p)
  route POST /write = is_err(write_file(request.query.p, "x"))
  route GET /typed/*name = file("public/" + name, { type: "text/html" })
  route GET /*name = files("public", name)`;

const content = new TextEncoder().encode("<script>steal()</script>");
const parts = [{ name: "f", filename: "f", type: "text/html", size: content.length, content }];

test("an upload never runs as a page, after a restart too, and the site's own pages beside it still do", async () => {
  const first = await site(SOURCE, { files: { "public/own.html": "<p>ours</p>", "public/own.svg": "<svg/>" } });
  for (const name of ["a.html", "a.svg", "a.xhtml", "a.js", "a.png", "sub/index.html"]) {
    await first.ask(`POST /save?p=public/${name}`, { parts });
  }
  const { ask } = await site(SOURCE, { folder: first.folder });
  const policyOf = async (path) => (await ask(`GET ${path}`)).headers["content-security-policy"];
  for (const path of ["/a.html", "/a", "/a.svg", "/a.xhtml", "/a.js", "/sub/", "/typed/a.png"]) {
    expect(await policyOf(path), path).toBe("sandbox");
  }
  for (const path of ["/own.html", "/own.svg", "/a.png"]) expect(await policyOf(path), path).not.toBe("sandbox");
  expect((await ask("GET /a.html")).headers["content-disposition"]).toBe("attachment");
});

test("an upload's mark goes with the file, and in no other way", async () => {
  const { ask, folder } = await site(SOURCE);
  await ask("POST /save?p=public/a.html", { parts });
  await ask("POST /save?p=public/b.html", { parts });
  const marked = () => existsSync(join(folder, "public/.quillo-uploads/a.html"));
  await ask("POST /delete?p=public/.quillo-uploads");
  await ask("POST /delete?p=public/.Quillo-uploads./a.html");
  expect(marked()).toBe(true);
  await ask("POST /delete?p=public/a.html");
  expect(marked()).toBe(false);
  await ask("POST /delete?p=public");
  expect(existsSync(join(folder, "public"))).toBe(false);
});

test("no spelling that Windows takes for an own file is written", async () => {
  const { ask } = await site(SOURCE);
  const isRefused = async (path) => (await ask(`POST /write?p=${encodeURIComponent(path)}`)).body;
  for (const path of ["main.qwe.", "main.qwe ", "MAIN.qwe. .", "main.qwe::$DATA", ".env.", ".quillo.\\secret"]) {
    expect(await isRefused(path), path).toBe("true");
  }
  expect(await isRefused("main.qwe.txt")).toBe("false");
});

test("translations stay inside the program's folder", async () => {
  const outside = folderWith({ "en.json": '{ "secret": "theirs" }' });
  for (const path of [outside, ".."]) {
    expect((await runSource(`translations(${JSON.stringify(path)})`)).logged).toContain("outside the program's folder");
  }
  const folder = folderWith({ "main.qwe": 'translations("locales")', "locales/de.json": "{}" });
  symlinkSync(join(outside, "en.json"), join(folder, "locales/en.json"));
  await expect(site("", { folder })).rejects.toMatchObject({ message: expect.stringContaining("outside") });
});

test("site_headers refuses a cookie", async () => {
  expect((await runSource('site_headers({ "Set-Cookie": "a=1" })')).logged).toContain("call `set_cookie` in a route");
});

const NAMING = `db.open(":memory:")
  fn tidy(name) = lower(replace(name, " ", "-"))
  route POST /plain = save_upload(request.files.f, "up/" + request.files.f.filename)
  route POST /tidied { files: { f } } { let { filename } = f; save_upload(f, \`up/\${tidy(filename)}\`) }
  route POST /forced { files: { f } } = save_upload(f, \`up/\${f.filename}\`, { replace: true })
  route POST /avatar { files: { f } } = save_upload(f, \`up/avatar.\${last(split(f.filename, "."))}\`)
  route POST /once { files: { f } } = save_upload(f, "up/once.txt", { replace: false })
  fn named(upload) = tidy(slice(upload["filename"], 0, 40))
  route POST /helper { files: { f } } = save_upload(f, "up/" + named(f))
  route POST /renamed { files: { f } } { let { filename: name } = f; save_upload(f, \`up/\${name}\`) }
  route POST /fixed { files: { f } } = save_upload(f, "up/" + tidy("Logo.txt"))
  route POST /typed { files: { f } } = save_upload(f, "up/7." + re.replace(f.filename, "^.*[.]", ""))
  route POST /stored { files: { f } } {
    let row = db.one("select 'scan.txt' as filename")? ?? reply 404
    save_upload(f, "up/" + row.filename)
  }
  route GET /:name = read_file("up/" + name)`;

async function namingSite() {
  const { ask } = await site(NAMING);
  const upload = async (path: string, filename: string, text: string) => {
    const bytes = new TextEncoder().encode(text);
    const part = { name: "f", filename, type: "text/plain", size: bytes.length, content: bytes };
    return (await ask(`POST ${path}`, { parts: [part] })).status;
  };
  return { upload, read: async (name: string) => (await ask(`GET /${name}`)).body };
}

test.each([
  ["/plain", "scan.txt", 500, "first"],
  ["/tidied", "scan.txt", 500, "first"],
  ["/once", "once.txt", 500, "first"],
  ["/helper", "scan.txt", 500, "first"],
  ["/renamed", "scan.txt", 500, "first"],
  ["/fixed", "logo.txt", 200, "second"],
  ["/stored", "scan.txt", 200, "second"],
  ["/forced", "scan.txt", 200, "second"],
  ["/avatar", "avatar.txt", 200, "second"],
])("a second upload of one name to %s", async (path, name, status, kept) => {
  const { upload, read } = await namingSite();
  expect(await upload(path, name, "first")).toBe(200);
  expect(await upload(path, name, "first")).toBe(200);
  expect(await upload(path, name, "second")).toBe(status);
  expect(await read(name)).toBe(kept);
});

test("a path that keeps only an upload's extension is replaced", async () => {
  const { upload, read } = await namingSite();
  for (const name of ["scan.txt", "up.txt", "фото.txt"]) expect(await upload("/typed", name, name)).toBe(200);
  expect(await read("7.txt")).toBe("фото.txt");
});

test("of uploads that race for one name, the only one that succeeds is the one that is kept", async () => {
  const { upload, read } = await namingSite();
  const texts = ["a", "b", "c", "d"];
  const statuses = await Promise.all(texts.map((text) => upload("/plain", "scan.txt", text)));
  expect(texts.filter((_, at) => statuses[at] === 200)).toEqual([await read("scan.txt")]);
});
