import { expect, test } from "vitest";
import { site } from "./support.ts";

const PROGRAM = `
  db.open(":memory:")
  db.exec("create table members (team text, visits integer); insert into members values ('red', 0), ('green', 0)")?
  let beat = 0

  fn member(_, team) {
      db.exec("update members set visits = visits + 1 where team = ?", team)?
      db.one("select 1 from members where team = ?", team)?
  }
  server fn board() = [request.params.team, beat]
  server fn scores(team: str) = team
  component Board() { state a = live(board); state b = live(scores, "red"); <p>{a}{b}</p> }

  routes /teams/:team | member(team) { route GET / = <Board/> }
  route GET /beat { beat += 1 }
  route GET /leave = db.exec("delete from members where team = 'red'")?
`;

const PATIENCE = { timeout: 15_000 };
const REFUSED = "the server answered 403";

test("a loader must pass the middleware of its page", async () => {
  const app = await site(PROGRAM);
  const answers = async (page?: string) => {
    const { heard, follow } = await app.socket({}, page);
    follow(1, "board");
    follow(2, "scores", "red");
    await expect.poll(() => heard.length, PATIENCE).toBe(2);
    return heard.toSorted();
  };
  expect(await answers()).toEqual([`1: ${REFUSED}`, `2: ${REFUSED}`]);
  expect(await answers("/teams/blue")).toEqual([`1: ${REFUSED}`, `2: ${REFUSED}`]);
  expect(await answers("/teams/green")).toEqual(['1: ["green",0]', `2: ${REFUSED}`]);
  expect(await answers("/teams/red")).toEqual(['1: ["red",0]', '2: "red"']);
});

test("each page gets its own team's answers, until its visitor loses the right to them", async () => {
  const app = await site(PROGRAM);
  const pages = [await app.socket({}, "/teams/red"), await app.socket({}, "/teams/green")];
  const [red, green] = pages.map(({ heard }) => heard);
  for (const { follow } of pages) follow(1, "board");
  await expect.poll(() => [...red, ...green].length, PATIENCE).toBe(2);
  await app.text("/beat");
  // What the middleware writes wakes no one, or the two pages would wake each other without end.
  await expect
    .poll(() => [red, green], PATIENCE)
    .toEqual([
      ['1: ["red",0]', '1: ["red",1]'],
      ['1: ["green",0]', '1: ["green",1]'],
    ]);
  await app.text("/leave");
  await expect.poll(() => red.at(-1), PATIENCE).toBe(`1: ${REFUSED}`);
});
