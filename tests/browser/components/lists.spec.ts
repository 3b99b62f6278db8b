import { expect, pageOf, test } from "./fixtures.ts";

test("rows are reordered while one is typed in", async ({ page, open }) => {
  await open(`
    component Row(name) {
      state edits = 0
      <li><input id={name} oninput={() => edits += 1}/>{name}{edits}</li>
    }
    component Rows() {
      state names = ["a", "b", "c", "d"]
      <ul onkeydown={(e) => if e.key == "F2" { names = reverse(names) }}>{for name in names { <Row key={name} {name}/> }}</ul>
    }
    ${pageOf("<Rows/>")}`);
  for (const name of ["a", "d"]) {
    await page.locator(`#${name}`).pressSequentially("hello");
    await page.keyboard.press("Shift+ArrowLeft");
    await page.keyboard.press("F2");
    await page.keyboard.type("!");
    await expect(page.locator(`#${name}`)).toHaveValue("hell!");
    await page.keyboard.press("F2");
  }
  await page.keyboard.press("F2");
  await expect(page.locator("li")).toHaveText(["d6", "c0", "b0", "a6"]);
});

test("any run of edits leaves the right rows, each in its own element", async ({ page, open }) => {
  await open(`
    component Rows() {
      state keys = []
      <div @next={(e) => keys = e.detail}>
        <ul>{for key in keys => key % 5 == 0 ? <li {key} .fifth>{key}</li> : <li {key}>{key}</li>}</ul>
        <ol><li>first</li>{map(keys, (key) => <li {key}>{key}</li>)}</ol>
      </div>
    }
    ${pageOf("<Rows/>")}`);
  const faults = await page.evaluate(() => {
    let seed = 7;
    const random = (below: number) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed % below;
    };
    const rows = (list: string) => [...document.querySelectorAll(`${list} li`)];
    const faults: string[] = [];
    for (let round = 0; round < 500; round++) {
      const keys = [...new Set(Array.from({ length: random(14) }, () => random(16)))];
      const before = new Map(rows("ul").map((row) => [row.textContent, row]));
      document.querySelector("div")?.dispatchEvent(new CustomEvent("next", { detail: keys }));
      const texts = [...rows("ul"), ...rows("ol")].map((row) => row.textContent);
      if (`${texts}` !== `${[...keys, "first", ...keys]}`) faults.push(`${keys} shown as ${texts}`);
      if (rows("ul").some((row) => (before.get(row.textContent) ?? row) !== row)) faults.push(`${keys} rebuilt`);
    }
    return faults;
  });
  expect(faults).toEqual([]);
});

test("rows without keys match by position, and a new key is a new instance", async ({ page, open }) => {
  await open(`
    component Note(n) {
      state first = n
      <p>{first}{n}</p>
    }
    component Notes() {
      state n = 1
      <div onclick={() => n += 1}>{for shown in [n, 9] => <Note n={shown}/>}<Note key={n} {n}/></div>
    }
    ${pageOf("<Notes/>")}`);
  await page.click("p");
  await expect(page.locator("p")).toHaveText(["12", "99", "22"]);
});

test("repeated keys all render, with a warning", async ({ page, open }) => {
  const warned = page.waitForEvent("console", (message) => message.type() === "warning");
  await open(`
    component Rows() {
      state keys = [1, 1]
      <ul onclick={() => keys = [2, 1, 1, 1]}>{for key in keys => <li {key}>{key}</li>}</ul>
    }
    ${pageOf("<Rows/>")}`);
  await page.click("li");
  await expect(page.locator("li")).toHaveText(["2", "1", "1", "1"]);
  expect((await warned).text()).toContain("key 1");
});
