import { expect, pageOf, test } from "./fixtures.ts";

test("controls write back to their states", async ({ page, open }) => {
  await open(`
    component Controls() {
      state name = "ann"
      state note = "hi"
      state size = "m"
      state agreed = false
      state shown = false
      <div>
        <input #name value={name}/><textarea value={note}/><input #agreed type="checkbox" checked={agreed}/>
        <select value={size}><option>s</option><option value="m">medium</option></select>
        <details open={shown}><summary>more</summary></details>
        <p>{str([name, note, size, agreed, shown])}</p>
        <button onclick={() => { name = ""; note = "x"; size = "m"; agreed = false; shown = false }}>clear</button>
      </div>
    }
    ${pageOf("<Controls/>")}`);
  await expect(page.locator("select")).toHaveValue("m");
  await expect(page.locator("textarea")).toHaveValue("hi");
  await page.fill("#name", "bo");
  await page.fill("textarea", "yo");
  await page.selectOption("select", "s");
  await page.check("#agreed");
  await page.click("summary");
  await expect(page.locator("p")).toHaveText('["bo", "yo", "s", true, true]');
  await page.click("button");
  await expect(page.locator("#name")).toHaveValue("");
  await expect(page.locator("textarea")).toHaveValue("x");
  await expect(page.locator("select")).toHaveValue("m");
  await expect(page.locator("#agreed")).not.toBeChecked();
  await expect(page.locator("details")).toHaveJSProperty("open", false);
});

test("numbers keep their kind, and what is being typed is left alone", async ({ page, open }) => {
  await open(`
    component Numbers() {
      state count = 1
      state rate = 1.5
      state age = 3
      <div>
        <input #count type="number" value={count}/><input #rate type="number" value={rate}/><input #age value={age}/>
        <p>{str([count, rate, age])}</p>
      </div>
    }
    ${pageOf("<Numbers/>")}`);
  const type = async (field: string, text: string, shown: string) => {
    await page.fill(field, "");
    await page.locator(field).pressSequentially(text);
    await expect(page.locator("p")).toHaveText(shown);
    await expect(page.locator(field)).toHaveValue(text);
  };
  await type("#count", "4.50", "[4.5, 1.5, 3]");
  await type("#count", "", "[null, 1.5, 3]");
  await type("#count", "-7", "[-7, 1.5, 3]");
  await type("#rate", "2", "[-7, 2.0, 3]");
  await type("#age", "007", '[-7, 2.0, "007"]');
  await type("#age", "", "[-7, 2.0, null]");
  await type("#age", "12", "[-7, 2.0, 12]");
});

test("an own handler makes a control one-way, unless it is bound", async ({ page, open }) => {
  await open(`
    component Picky() {
      state digits = ""
      state both = ""
      state seen = ""
      state ticked = false
      <div>
        <input #digits value={digits} oninput={(e) => if all(split(e.value, ""), (one) => contains("0123456789", one)) { digits = e.value }}/>
        <input #both bind:value={both} oninput={() => seen = both}/>
        <input #locked type="checkbox" checked={ticked} onchange={() => null}/>
        <p>{digits} {seen}</p>
      </div>
    }
    ${pageOf("<Picky/>")}`);
  await page.locator("#digits").pressSequentially("1a2");
  await page.fill("#both", "now");
  await page.click("#locked");
  await expect(page.locator("p")).toHaveText("12 now");
  await expect(page.locator("#digits")).toHaveValue("12");
  await expect(page.locator("#locked")).not.toBeChecked();
});

test("radios, a multiple select and a dialog follow their states", async ({ page, open }) => {
  await open(`
    component Choices() {
      state size = "s"
      state extras = ["b"]
      state shown = true
      <div>
        <p onchange={(e) => if e.value != "l" { size = e.value }}>
          {for one in ["s", "m", "l"] => <input type="radio" name="size" value={one} checked={size == one}/>}
        </p>
        <select multiple value={extras} onchange={(e) => extras = e.value}><option>a</option><option>b</option></select>
        <dialog open={shown}><form method="dialog"><button>shut</button></form></dialog>
        <output>{str([size, extras, shown])}</output>
      </div>
    }
    ${pageOf("<Choices/>")}`);
  await page.click("button");
  await page.click("[value=m]");
  await page.click("[value=l]");
  await expect(page.locator("select")).toHaveValues(["b"]);
  await page.selectOption("select", ["a", "b"]);
  await expect(page.locator("output")).toHaveText('["m", ["a", "b"], false]');
  await expect(page.locator("[value=m]")).toBeChecked();
});

test("the event map holds the form, the control and the event", async ({ page, open }) => {
  await open(`
    component Order() {
      state got = ""
      <form onsubmit={(e: map) => got = str([e.form, e.value, e.checked, e.type])}>
        <input name="a" value="1"/><input name="a" value="2"/>
        <input #wipe @keydown={(e) => if e.key == "Escape" { got = e.value; e.value = "" }}/>
        <button name="do" value="save">save</button><p>{got}</p>
      </form>
    }
    ${pageOf("<Order/>")}`);
  await page.click("button");
  await expect(page.locator("p")).toHaveText('[{ a: "2", do: "save" }, null, false, "submit"]');
  await page.fill("#wipe", "gone");
  await page.keyboard.press("Escape");
  await expect(page.locator("p")).toHaveText("gone");
  await expect(page.locator("#wipe")).toHaveValue("");
});

test("an edit that a blur handler does not take is undone", async ({ page, open }) => {
  await open(`
    component Title() {
      state note = { title: "Draft" }
      <input value={note.title} onblur={(e) => if trim(e.value) != "" { note = { title: trim(e.value) } }}/>
    }
    ${pageOf("<Title/>")}`);
  const input = page.locator("input");
  for (const [typed, kept] of [
    [" ", "Draft"],
    ["Final", "Final"],
    [" Final ", "Final"],
  ]) {
    await input.fill(typed);
    await input.blur();
    await expect(input).toHaveValue(kept);
  }
});
