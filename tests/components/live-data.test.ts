import { expect, onTestFinished, test } from "vitest";
import { onBothEngines, usePostgres } from "../db/engines.ts";
import { startPooler } from "../support/postgres.ts";
import { quillo } from "../support/quillo.ts";
import { running } from "../web/support.ts";
import { site } from "./support.ts";

const PATIENCE = { timeout: 20_000 };

const pageOf = (...loaders: string[]) => `
  ${loaders.map((name) => `component Shows_${name}() { state n = live(${name}); <p>{n}</p> }`).join("\n")}
  component Sends() = <button onclick={() => run(0)}>Go</button>
  route GET / = <div><Sends/>${loaders.map((name) => `<Shows_${name}/>`).join("")}</div>`;

const SCHEMA = `create table lists (id integer primary key);
  create table tasks (list integer references lists on delete cascade);
  create table audit (n integer);
  create view inner_view as select * from tasks;
  create view outer_view as select * from inner_view;`;

const TRIGGERS = {
  SQLite: "create trigger noted after delete on tasks begin insert into audit values (1); end;",
  PostgreSQL: `create function note() returns trigger language plpgsql as $$ begin insert into audit values (1); return null; end $$;
    create trigger noted after delete on tasks for each row execute function note();`,
};

const program = (target: string) => `db.open("${target}")?
  db.migrate()?
  server fn tasks() = db.one("select count(*) as n from tasks")?.n
  server fn viewed() = db.one("select count(*) as n from outer_view")?.n
  server fn audited() = db.one("select count(*) as n from audit")?.n
  server fn lists() = db.one("select count(*) as n from lists")?.n
  server fn run(step) {
    if step == 1 { db.exec("insert into lists values (1); insert into tasks values (1)")? }
    if step == 2 { db.exec("delete from lists")? }
    if step == 3 { publish("db:lists") }
  }
  ${pageOf("tasks", "viewed", "audited", "lists")}`;

async function following(app: Awaited<ReturnType<typeof site>>) {
  const { heard, follow } = await app.socket();
  for (const [id, name] of ["tasks", "viewed", "audited"].entries()) follow(id, name);
  const shown = () => [0, 1, 2].map((id) => heard.findLast((line) => line.startsWith(`${id}:`))?.slice(3)).join(" ");
  await expect.poll(shown, PATIENCE).toBe("0 0 0");
  return { shown, heard };
}

onBothEngines(({ name, target }) => {
  const files = (url: string) => ({
    "main.qwe": program(url),
    "migrations/1.sql": SCHEMA + TRIGGERS[name],
    "import.qwe": `db.open("${url}")?\ndb.exec("insert into lists values (2); insert into tasks values (2)")?`,
  });

  test("views, cascades and triggers wake pages, and only those whose value changed hear of it", async () => {
    const app = await site(files(target()));
    const { shown, heard } = await following(app);
    await app.call("run", [1]);
    await expect.poll(shown, PATIENCE).toBe("1 1 0");
    await app.call("run", [2]);
    await expect.poll(shown, PATIENCE).toBe("0 0 1");
    expect(heard.filter((line) => line.startsWith("2:"))).toEqual(["2: 0", "2: 1"]);
  });

  test("so does a write by a second server, or by a script that has no live data", async () => {
    const app = await site(files(target()));
    const { shown } = await following(app);
    const second = await running(app.folder);
    await fetch(`${second.url}/_quillo/rpc/run`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: "[1]",
    });
    await expect.poll(shown, PATIENCE).toBe("1 1 0");
    expect(quillo(app.folder, "run", "import.qwe").stderr).toBe("");
    await expect.poll(shown, PATIENCE).toBe("2 2 0");
  });
});

const postgres = usePostgres();

test("behind a transaction pooler, what one server publishes reaches another's pages", async () => {
  const pooler = await startPooler(await postgres.server().newDatabase());
  onTestFinished(() => pooler.close());
  const files = { "main.qwe": program(pooler.url), "migrations/1.sql": SCHEMA };
  const [here, there] = [await site(files), await site(files)];
  const { heard, follow } = await here.socket();
  follow(1, "lists");
  for (const count of [1, 2]) {
    await expect.poll(() => heard, PATIENCE).toHaveLength(count);
    await there.call("run", [3]);
  }
  await expect.poll(() => heard, PATIENCE).toEqual(["1: 0", "1: 0", "1: 0"]);
});

test("pages share a run only if they have the same user, and agree in what the loader reads of the request", async () => {
  const app = await site(`db.open(":memory:")?
    server fn mine() { watch("t"); print("ran mine"); session()?.user }
    server fn themed() { watch("t"); print("ran themed"); request.cookies.theme }
    server fn run(step) { print("changed"); publish("t") }
    route POST /in/:user = set_session({ user })
    ${pageOf("mine", "themed")}`);
  const signIn = async (user: string) =>
    (await fetch(`${app.url}/in/${user}`, { method: "POST" })).headers.getSetCookie()[0].split(";")[0];
  const [ada, adaAgain, bo] = [await signIn("ada"), await signIn("ada"), await signIn("bo")];
  const cookies = [`${ada}; theme=dark`, `${ada}; theme=dark`, `${adaAgain}; theme=light`, `${bo}; theme=dark`];
  const pages: string[][] = [];
  for (const cookie of cookies) {
    const { follow, heard } = await app.socket({ cookie });
    follow(1, "mine");
    follow(2, "themed");
    await expect.poll(() => heard, PATIENCE).toHaveLength(2);
    pages.push(heard);
  }
  await app.call("run", [0]);
  await expect.poll(() => pages.flat(), PATIENCE).toHaveLength(16);
  expect(pages.map((heard) => heard.slice(2).sort().join(" "))).toEqual([
    '1: "ada" 2: "dark"',
    '1: "ada" 2: "dark"',
    '1: "ada" 2: "light"',
    '1: "bo" 2: "dark"',
  ]);
  await app.server.stop("SIGTERM");
  const later = app.server.log().split("changed")[1];
  expect([/ran mine/g, /ran themed/g].map((line) => later.match(line)?.length)).toEqual([2, 3]);
});

test("a live socket ends with its session, also when its only loader has run just once", async () => {
  const { url, socket } = await site(`server fn who() = session().user
    component Who() { state name = live(who); <p>{name}</p> }
    route GET / = <Who/>
    route POST /in = set_session({ user: "ana" })
    route POST /out = end_session()`);
  const signedIn = await fetch(`${url}/in`, { method: "POST" });
  const headers = { cookie: signedIn.headers.getSetCookie()[0].split(";")[0] };
  const following = await socket(headers);
  following.follow(1, "who");
  await expect.poll(() => following.heard).toEqual(['1: "ana"']);
  await fetch(`${url}/out`, { method: "POST", headers });
  await expect.poll(following.isOpen).toBe(false);
});
