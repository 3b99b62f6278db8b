import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import packageJson from "../../package.json" with { type: "json" };
import { readPage } from "../../tools/refcheck/page.mjs";
import { startPostgres } from "../support/postgres.ts";
import { programFolder, quillo, send, serve } from "../support/quillo.ts";
import { ROOT } from "../support/refcheck.ts";

const TARBALL = `quillo-${packageJson.version}.tgz`;

/** With no npm on the PATH, the slow packing of Quillo's tarball is left out. */
function newApp(name: string, PATH = "") {
  const options = { cwd: programFolder({}), env: { ...process.env, PATH }, encoding: "utf8" } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(ROOT, "dist/quillo.cjs"), "new", name], options);
  expect(status).toBe(0);
  const folder = join(options.cwd, name);
  return { folder, stdout, stderr, read: (path: string) => readFileSync(join(folder, path), "utf8") };
}

test("a new app checks clean and passes its tests", () => {
  const { folder, stdout, read } = newApp("my app", process.env.PATH);
  expect(stdout).toContain("cd 'my app'");
  expect(quillo(folder, "check")).toMatchObject({ status: 0, stderr: "" });
  expect(quillo(folder, "test")).toMatchObject({ status: 0, stdout: expect.stringContaining("6 passed, 0 failed") });
  for (const path of [".gitignore", ".dockerignore"]) expect(read(path)).toMatch(/\.quillo\/.*\.env.*node_modules/s);
  expect(read("README.md")).toMatch(/^# My app\n.*claude mcp add/s);
  expect(JSON.parse(read("package.json"))).toMatchObject({
    name: "my-app",
    dependencies: { quillo: `file:${TARBALL}` },
  });
  const packed = execFileSync("tar", ["tzf", join(folder, TARBALL)], { encoding: "utf8" });
  expect(packed).toContain("package/dist/quillo.cjs");
  expect(packed).not.toContain("dist/sandbox/");
});

test("with no npm, the app is made, and its owner is told what to add", () => {
  expect(newApp("todo").stderr).toMatch(/could not write quillo-.*copy Quillo's tarball into todo/s);
});

test("too many tries get the form back, with the reason and the name", async () => {
  const server = await serve(newApp("todo").folder, { DATABASE_URL: "" });
  onTestFinished(async () => void (await server.stop()));
  for (const path of ["/sign-in", "/sign-up"]) {
    const step = { send: `POST ${path}`, form: { name: "ada", password: "only a guess" } };
    for (let tries = 0; tries < 10; tries++) await send(server.port, step);
    const { status, body } = await send(server.port, step);
    expect([status, body]).toEqual([429, expect.stringMatching(/Too many tries.*value="ada"/)]);
  }
});

test("its tests pass on PostgreSQL", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const { folder } = newApp("todo");
  const url = await postgres.newDatabase();
  writeFileSync(join(folder, ".env"), `DATABASE_URL=${url}`);
  expect(quillo(folder, "test", "--postgres", url).stdout).toContain("6 passed, 0 failed");
});

test.each([
  ['é "b" \\ $& <i>', "É &quot;b&quot; \\ $&amp; &lt;i&gt;", "b-i"],
  ["___", "Todo", "app"],
])("the folder %s names the app", async (name, title, packageName) => {
  const { folder, read } = newApp(name);
  expect(JSON.parse(read("package.json")).name).toBe(packageName);
  const server = await serve(folder, { DATABASE_URL: "" });
  onTestFinished(async () => void (await server.stop()));
  expect((await send(server.port, { send: "GET /sign-in" })).body).toContain(`Sign in · ${title}</title>`);
});

test("the tutorial ends with that very app", () => {
  const { folder, read } = newApp("todo");
  const { source, files } = readPage(join(ROOT, "content/guides/tutorial.md")).examples.at(-1).example;
  const paths = (readdirSync(folder, { recursive: true }) as string[]).filter((path) => /\.(qwe|sql|css)$/.test(path));
  expect({ "main.qwe": source, ...files }).toEqual(Object.fromEntries(paths.map((path) => [path, read(path)])));
});

test("a folder that holds anything is left alone", () => {
  const parent = programFolder({ "app/main.qwe": "mine", file: "mine" });
  for (const name of ["app", "file"]) {
    expect(quillo(parent, "new", name)).toMatchObject({ status: 1, stderr: expect.stringContaining("exists already") });
  }
  expect(readdirSync(join(parent, "app"))).toEqual(["main.qwe"]);
  expect(quillo(programFolder({ ".git/HEAD": "" }), "new", ".").status).toBe(0);
});
