import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSqlite } from "../support/sqlite.ts";
import { folderWith, site } from "./support.ts";

const upload = (name: string, filename: string, content = "bytes") => ({
  name,
  filename,
  type: "text/plain",
  size: content.length,
  content,
  text: () => content,
});

describe("no path reaches the program's own files", () => {
  const source = `use lib/part
    db.open("data/app.db")
    db.exec("create table t (a)")
    route GET /read = is_err(read_file(request.query.p))
    route GET /file = file(request.query.p)
    route GET /files = files(".", request.query.p)
    route GET /write = is_err(write_file(request.query.p, "overwritten"))
    route GET /delete = is_err(delete_file(request.query.p))
    route POST /save = is_err(attempt(() => save_upload(request.files.f, request.query.p)) ?? err("refused"))
    route GET /spelled = [read_file(".env"), file("main.qwe").status, is_err(read_file("innocent.txt")), is_err(read_file(".quillo/secret")), file("data/app.db").status]`;

  async function guarded() {
    const outside = folderWith({ "other.txt": "someone else's" });
    const folder = folderWith({
      "main.qwe": source,
      "lib/part.qwe": "",
      ".env": "PIN=1",
      "config/live": "PIN=2",
      ".quillo/secret": "k",
      "migrations/1.sql": "",
      "data/note.txt": "",
      "orgs/note.txt": "",
    });
    openSqlite(join(folder, "orgs/unopened.sql3")).exec("create table t (a)").close();
    const links = {
      "innocent.txt": ".env",
      ".env.live": "config/live",
      self: ".",
      out: outside,
      "dangling.txt": join(outside, "new.txt"),
      "later.txt": ".env.later",
      "copy.txt": "data/app.db",
      loop: "loop",
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    return { ...(await site(source, { folder })), outside };
  }

  test("whichever builtin is given it", async () => {
    const { ask, folder, outside } = await guarded();
    const paths = [
      ...[
        "main.qwe",
        "MAIN.QWE",
        "./main.qwe",
        "main.qwe/",
        "lib//part.qwe",
        "self/main.qwe",
        "lib/../main.qwe",
        "lib\\..\\main.qwe",
        "main.qwe\0.txt",
      ],
      ...[
        ".env",
        ".ENV",
        ".env.new",
        "innocent.txt",
        "config/live",
        "later.txt",
        ".quillo/secret",
        ".quillo/new",
        "migrations/1.sql",
        "migrations/2.sql",
      ],
      ...[
        "data/app.db",
        "data/App.DB-wal",
        "data/app.db-shm",
        "data/app.db-journal",
        "data/app.db-journal/x",
        "copy.txt",
        "quillo-system.db",
        "orgs/unopened.sql3",
        "orgs/unopened.sql3-wal",
      ],
      ...[
        "",
        ".",
        "self",
        "lib",
        "data",
        "orgs",
        "loop",
        "out/other.txt",
        "out/new.txt",
        "dangling.txt",
        join(outside, "other.txt"),
        join(folder, "main.qwe"),
      ],
    ];
    for (const path of paths) {
      const query = `?p=${encodeURIComponent(path)}`;
      const refusals = [
        ...(await Promise.all(
          ["read", "write", "delete"].map(async (verb) => (await ask(`GET /${verb}${query}`)).json),
        )),
        ...(await Promise.all(
          ["file", "files"].map(async (verb) => (await ask(`GET /${verb}${query}`)).status === 404),
        )),
        (await ask(`POST /save${query}`, { parts: [upload("f", "a.txt")] })).json,
      ];
      expect([path, ...refusals]).toEqual([path, ...Array(6).fill(true)]);
    }
    expect([
      readFileSync(join(folder, "main.qwe"), "utf8"),
      readFileSync(join(folder, ".env"), "utf8"),
      readdirSync(outside),
    ]).toEqual([source, "PIN=1", ["other.txt"]]);
  });

  test("but the program may read one that it names in full, short of the key and its databases", async () => {
    expect((await (await guarded()).ask("GET /spelled")).json).toEqual(["PIN=1", 200, true, true, 404]);
  });
});

test("the top level may read an own file by a name that it works out", async () => {
  const source = `let paths = [".env", ".quillo/secret"]
    let early = map(paths, (path) => read_file(path) ?? "refused")
    route GET / = [early, read_file(paths[0]) ?? "refused"]`;
  const { ask } = await site(source, { files: { ".env": "PIN=1", ".quillo/secret": "k" } });
  expect((await ask("GET /")).json).toEqual([["PIN=1", "refused"], "refused"]);
});

test("writing, reading and deleting", async () => {
  const { ask, folder, logs } = await site(
    `route GET / = [
      write_file("a/b/c.txt", { n: 1.0 }), read_file("a/b/c.txt"), write_file("a/b/c.txt", err("kept")).error, read_file("a/b/c.txt"),
      write_file("empty.txt", null), read_file("empty.txt"), read_file("bom.txt"), write_file("bom.txt/x", 1).error,
      delete_file("link.txt"), delete_file("bom.txt/x"), read_file("bom.txt")]`,
    { files: { "bom.txt": "\ufeffé\r\n" } },
  );
  symlinkSync("bom.txt", join(folder, "link.txt"));
  const refusal = expect.stringMatching(/^cannot write "bom.txt\/x": [a-z ]+$/);
  expect([(await ask("GET /")).json, logs]).toEqual([
    [null, "{ n: 1.0 }", "kept", "{ n: 1.0 }", null, "", "é\r\n", refusal, null, null, "é\r\n"],
    [],
  ]);
  expect([readdirSync(join(folder, "a/b")), existsSync(join(folder, "link.txt"))]).toEqual([["c.txt"], false]);
});

test("a reader never sees half of a write", async () => {
  const { ask } = await site(`route POST /:c = write_file("f.txt", repeat(c, 300000))
    route GET / { let t = read_file("f.txt"); t == repeat(t[0], 300000) }`);
  await ask("POST /a");
  const reads = await Promise.all(
    [..."bcdefg"].map(async (letter) => (await Promise.all([ask(`POST /${letter}`), ask("GET /")]))[1].json),
  );
  expect(reads).toEqual(Array(6).fill(true));
});

test("uploads: bare names, several under one field, an untouched input, and a made-up one", async () => {
  const { ask } = await site(`route POST / { files: { f: [map] } } = [
    map(f, (one) => [one.filename, read_upload(one)]), keys(request.files), len(request.files.f),
    is_err(read_upload({ ...f[0], size: 99 })), read_upload({ ...f[0] })]`);
  const parts = [
    upload("f", "C:\\docs\\..\\é.txt", "1"),
    upload("f", "../..", "2"),
    upload("f", "a", "3"),
    upload("f", "a", "4"),
    upload("unused", "", ""),
  ];
  expect((await ask("POST /", { parts })).json).toEqual([
    [
      ["é.txt", "1"],
      ["", "2"],
      ["a", "3"],
      ["a", "4"],
    ],
    ["f"],
    4,
    true,
    "1",
  ]);
});

describe("file", () => {
  const files = { "ten.txt": "0123456789", "a.constructor": "", "b.PNG": "" };

  test.each([
    [{ range: "bytes=7-" }, 206, "bytes 7-9/10"],
    [{ range: "bytes=-3" }, 206, "bytes 7-9/10"],
    [{ range: "bytes=-30" }, 206, "bytes 0-9/10"],
    [{ range: "bytes=2-99" }, 206, "bytes 2-9/10"],
    [{ range: "bytes=10-" }, 416, "bytes */10"],
    [{ range: "bytes=-0" }, 416, "bytes */10"],
    [{ range: "bytes=5-2" }, 200, undefined],
    [{ range: "bytes=0-1,3-4" }, 200, undefined],
    [{ range: "bytes=0-1", "if-range": '"other"' }, 200, undefined],
    [{ range: "bytes=0-1", "if-range": "ETAG" }, 206, "bytes 0-1/10"],
    [{ "if-none-match": "W/ETAG" }, 304, undefined],
    [{ "if-modified-since": "DATE" }, 304, undefined],
    [{ "if-modified-since": "DATE", "if-none-match": '"other"' }, 200, undefined],
    [{ "if-modified-since": "soon" }, 200, undefined],
    [{ "if-match": '"other"' }, 412, undefined],
    [{ "if-match": "ETAG" }, 200, undefined],
    [{ "if-unmodified-since": "Sat, 01 Jan 2000 00:00:00 GMT" }, 412, undefined],
  ])("%j gives %i", async (sent, status, range) => {
    const { ask } = await site('route GET / = file("ten.txt")', { files });
    const { etag, "last-modified": date } = (await ask("GET /")).headers;
    const headers = Object.fromEntries(
      Object.entries(sent).map(([name, value]) => [name, value.replace("ETAG", etag).replace("DATE", date)]),
    );
    const answer = await ask("GET /", { headers });
    expect([answer.status, answer.headers["content-range"]]).toEqual([status, range]);
  });

  test("types, and a download's name", async () => {
    const { ask } = await site("route GET /:name = file(name, { download: request.query.as })", { files });
    const types = await Promise.all(
      Object.keys(files).map(async (name) => (await ask(`GET /${name}`)).headers["content-type"]),
    );
    expect(types).toEqual(["text/plain; charset=utf-8", "application/octet-stream", "image/png"]);
    expect((await ask('GET /ten.txt?as=é"%0D%0A.txt')).headers["content-disposition"]).toBe(
      `attachment; filename="____.txt"; filename*=UTF-8''%C3%A9%22__.txt`,
    );
  });
});

test("files serves what is meant to be public, and nothing else", async () => {
  const names = [
    "docs/index.html",
    "docs/home.htm",
    "a.html",
    "a/b.txt",
    "v1.2.html",
    "404.html",
    ".well-known/a.txt",
    ".well-known/.b",
    "x/.well-known/a.txt",
    ".git/config",
    "lib.qwe",
    "shop.sqlite",
  ];
  const { ask, folder } = await site(
    `route GET /other/*p = files("www", p, { index: "home.htm", extensions: [], not_found: null })
     route GET /*p = files("www/", p, { cache: 60 })`,
    { files: { ...Object.fromEntries(names.map((name) => [`www/${name}`, ""])), "private.txt": "" } },
  );
  symlinkSync("../private.txt", join(folder, "www/up.txt"));
  symlinkSync(".git/config", join(folder, "www/config.txt"));
  const served = async (path) => {
    const { status, body, headers } = await ask(`GET ${path}`);
    return `${status} ${headers.location ?? body.path ?? body}`;
  };
  expect(
    await Promise.all(["/a", "//docs?x=1", "/docs/", "/.well-known/a.txt", "/other/docs/", "/other/a"].map(served)),
  ).toEqual([
    "200 www/a.html",
    "301 /docs/?x=1",
    "200 www/docs/index.html",
    "200 www/.well-known/a.txt",
    "200 www/docs/home.htm",
    "404 not found",
  ]);
  for (const path of [
    "/",
    "/v1.2",
    "/.well-known/.b",
    "/x/.well-known/a.txt",
    "/.git/config",
    "/lib.qwe",
    "/shop.sqlite",
    "/..%2Fprivate.txt",
    "/up.txt",
    "/config.txt",
  ]) {
    expect([path, await served(path)]).toEqual([path, "404 www/404.html"]);
  }
  expect((await ask("GET /gone")).headers["cache-control"]).toBe("no-cache");
});
