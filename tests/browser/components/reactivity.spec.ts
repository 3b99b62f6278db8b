import { expect, pageOf, test } from "./fixtures.ts";

test("values behave as on the server", async ({ page, open, errors }) => {
  await open(`
    component Values(big: int, price: dec, order: map) {
      state n = big
      state f = 2.5
      state cost = price
      <div>
        <p>{n} {f} {cost} {str({ ...order, "1": f })} {str(<i hidden title="a'b">{n}</i>)}</p>
        <button onclick={() => { f += 0.5; cost += 0.20m; n += 1 }}>more</button>
      </div>
    }
    ${pageOf('<Values big={9223372036854775806} price={0.10m} order={{ b: 1, "7": 2.0 }}/>')}`);
  await page.click("button");
  await expect(page.locator("p")).toHaveText(
    '9223372036854775807 3.0 0.30 { b: 1, "7": 2.0, "1": 3.0 } <i hidden title="a&#39;b">9223372036854775807</i>',
  );
  await page.click("button");
  await expect(page.locator("p")).toContainText("9223372036854775807 3.5 0.50");
  expect(errors.splice(0)).toEqual([expect.stringMatching(/main.qwe:8: .*overflow/)]);
});

test("a change touches only the spots that read it, in one batch", async ({ page, open }) => {
  const logs: string[] = [];
  page.on("console", (message) => message.type() === "log" && logs.push(message.text()));
  await open(`
    component Pair() {
      state a = 1
      state b = 1
      state first = a
      let twice = a * 2
      print("a is", a)
      <div><i title={twice}>{twice}</i><b>{b} {first}</b><button onclick={() => { a += 1; a += 1 }}>go</button></div>
    }
    ${pageOf("<Pair/>")}`);
  await page.evaluate(() => {
    const changes: string[] = [];
    Object.assign(window, { changes });
    const options = { subtree: true, childList: true, attributes: true, characterData: true };
    new MutationObserver((records) => changes.push(...records.map(({ type }) => type))).observe(document.body, options);
  });
  await page.click("button");
  await expect(page.locator("div")).toHaveText("61 1go");
  expect(await page.evaluate("changes.sort()")).toEqual(["attributes", "characterData"]);
  expect(logs).toEqual(["a is 1", "a is 3"]);
});

test("a feedback loop is cut, and a failing hole is emptied and recovers", async ({ page, open, errors }) => {
  await open(`
    component Loop() {
      state n = 0
      state by = 2
      if n > 0 { n += 1 }
      <div>
        <p>[{10 / by}]</p><output>{n}</output>
        <button #loop onclick={() => n = 1}>loop</button><button #less onclick={() => by -= 2}>less</button>
      </div>
    }
    ${pageOf("<Loop/>")}`);
  await page.click("#loop");
  await expect(page.locator("output")).toHaveText(/^100[01]$/);
  await page.click("#less");
  await expect(page.locator("p")).toHaveText("[]");
  await page.click("#less");
  await expect(page.locator("p")).toHaveText("[-5]");
  expect(errors.splice(0)).toEqual([
    expect.stringContaining("1000 rounds"),
    expect.stringContaining("division by zero"),
  ]);
});

test("props, children, slots, callbacks, views and recursion", async ({ page, open }) => {
  await open(`
    let MARK = "*"
    view Badge(n) = <em>{MARK}{n}</em>
    component Tree(depth: int) = <span>{depth}{depth > 0 && <Tree depth={depth - 1}/>}</span>
    component Card(head: html, on_pick: fn, step = 1, children) {
      state picks = 0
      <section>{head}{children}<button onclick={() => { picks += 1; on_pick(step) }}>{picks}</button></section>
    }
    component Board() {
      state n = 1
      let { low, high } = { low: n - 1, high: n + 1 }
      <Card head={<h2>{low}-{high}</h2>} on_pick={(by) => n += by}><Badge {n}/><Tree depth={n}/></Card>
    }
    ${pageOf("<Board/>")}`);
  await page.click("button");
  await page.click("button");
  await expect(page.locator("section")).toHaveText("2-4*332102");
});

test("a branch that did not change keeps what was typed in it", async ({ page, open }) => {
  await open(`
    view Field(name) = <input {name}/>
    component Form() {
      state n = 0
      <div>
        {n < 2 ? <Field name="low"/> : <Field name="high"/>}
        {match { count: n } { { count } if count < 9 => <textarea title={count}/>, _ => null }}
        {if n < 9 { <input #kept/> }}
        <button onclick={() => n += 1}>next</button>
      </div>
    }
    ${pageOf("<Form/>")}`);
  for (const field of ["[name=low]", "textarea", "#kept"]) await page.fill(field, "typed");
  await page.click("button");
  await expect(page.locator("textarea")).toHaveAttribute("title", "1");
  for (const field of ["[name=low]", "textarea", "#kept"]) await expect(page.locator(field)).toHaveValue("typed");
  await page.click("button");
  await expect(page.locator("[name=high]")).toHaveValue("");
});

test("a body that returns early follows its state", async ({ page, open }) => {
  await open(`
    component Detail(user) {
      if user == null { return <p>nobody</p> }
      state likes = 0
      <p onclick={() => likes += 1}>{upper(user.name)} {likes}</p>
    }
    component Page() {
      state user = { name: "ann" }
      <div><Detail {user}/><button onclick={() => user = user == null ? { name: "bo" } : null}>swap</button></div>
    }
    ${pageOf("<Page/>")}`);
  await page.click("p");
  await expect(page.locator("p")).toHaveText("ANN 1");
  await page.click("button");
  await expect(page.locator("p")).toHaveText("nobody");
  await page.click("button");
  await expect(page.locator("p")).toHaveText("BO 0");
});

test("class and style updates spare what a script set", async ({ page, open }) => {
  await open(`
    component Box() {
      state on = false
      <div>
        <p .box class={{ on, off: !on }} class:lit={on} style={on ? { width: 9 } : { height: 5 }} onclick={() => on = !on}>x</p>
        <a {...(on ? { href: "javascript:alert(1)", class: "b" } : { title: "t" })} class="a">y</a>
      </div>
    }
    ${pageOf("<Box/>")}`);
  const box = page.locator("p");
  await box.evaluate((element) => {
    element.classList.add("mine");
    element.style.color = "red";
    (element as HTMLElement).click();
  });
  await expect(box).toHaveClass("box mine on lit");
  await expect(box).toHaveAttribute("style", "color: red; width: 9px;");
  expect(await page.locator("a").evaluate((a) => a.outerHTML)).toBe('<a class="b a" href="about:blank#blocked">y</a>');
});

test("components work as table rows, options and SVG parts", async ({ page, open }) => {
  await open(`
    component Row(n) {
      state clicks = 0
      <tr onclick={() => clicks += 1}><td>{n}:{clicks}</td></tr>
    }
    component Choice(n) = <option>{n}</option>
    component Dot(n) = <circle r={n}/>
    component All() {
      state count = 2
      <div>
        <table>{for n in 0..count => <Row {n}/>}</table>
        <select>{for n in 0..count => <Choice {n}/>}</select>
        <svg viewBox="0 0 9 9">{for n in 0..count => <Dot {n}/>}</svg>
        <button onclick={() => count += 1}>add</button>
      </div>
    }
    ${pageOf('<All/><table><Row n="alone"/></table>')}`);
  await page.click("td");
  await page.click("text=alone");
  await page.click("button");
  await expect(page.locator("tbody > tr")).toHaveText(["0:1", "1:0", "2:0", "alone:1"]);
  await expect(page.locator("option")).toHaveCount(3);
  expect(await page.evaluate("document.querySelectorAll('circle')[2] instanceof SVGCircleElement")).toBe(true);
});

test("a style matches only its own body's elements, including those not shown yet", async ({ page, open }) => {
  await open(`
    let RED = "rgb(255, 0, 0)"
    view Late() {
      style css\`p { color: rgb(0, 0, 255) }\`
      <p #late>late</p>
    }
    component Styled(children) {
      style css\`@media screen { p { color: \${RED} } } div :global(b) { color: rgb(0, 128, 0) }\`
      state more = false
      <div><p #own onclick={() => more = true}>own</p>{children}{more && <Late/>}</div>
    }
    ${pageOf("<Styled><p #given>given <b>bold</b></p></Styled>")}`);
  await page.click("#own");
  await expect(page.locator("#own")).toHaveCSS("color", "rgb(255, 0, 0)");
  await expect(page.locator("#given")).toHaveCSS("color", "rgb(0, 0, 0)");
  await expect(page.locator("b")).toHaveCSS("color", "rgb(0, 128, 0)");
  await expect(page.locator("#late")).toHaveCSS("color", "rgb(0, 0, 255)");
});

test("inside an arm that still wins, only what read the change runs again", async ({ page, open }) => {
  const logs: string[] = [];
  page.on("console", (message) => message.type() === "log" && logs.push(message.text()));
  await open(`
    fn noted(what) { print(what); what }
    component Child(items, on_pick) {
      print("child", items, on_pick)
      <i>{noted("inner")}</i>
    }
    component Outer() {
      state n = 1
      state other = 5
      let _ = js("console.log", \`n is \${n}\`)
      <p onclick={() => n += 1}>{n}{if n > 0 { <b>{noted("hole")}<Child items={[other]} on_pick={() => other}/></b> }}</p>
    }
    ${pageOf("<Outer/>")}`);
  logs.length = 0;
  await page.click("p");
  await expect(page.locator("p")).toHaveText("2holeinner");
  expect(logs).toEqual(["n is 2"]);
});

test("markup keeps the values of the moment when a handler or a loop makes it", async ({ page, open }) => {
  await open(`
    component Log() {
      state n = 0
      state lines = []
      let steps = { let made = []; let at = 0; while at < 2 { made = push(made, <b>{at + n}</b>); at += 1 }; made }
      let label = <i>{n}</i>
      let n2 = n
      let before = n2
      let n2 = n2 * 10
      <p onclick={() => { lines = push(lines, <u>{n}</u>); n += 1 }}>{lines}|{steps}|{len(str(label)) > 0 && str(label)}|{before} {n2}</p>
    }
    ${pageOf("<Log/>")}`);
  await page.click("p");
  await page.click("p");
  await expect(page.locator("p")).toHaveText("01|23|<i>2</i>|2 20");
});

test("a timer that a callback starts outlives the child that called it", async ({ page, open }) => {
  await open(`
    component Dialog(on_close) = <button onclick={() => on_close()}>close</button>
    component Other() = <i>other</i>
    component Host() {
      state shown = true
      state note = "open"
      let PART = shown ? Dialog : Other
      <div>{shown ? <PART on_close={() => { shown = false; run_after(20, () => note = "later") }}/> : <PART/>}<p>{note}</p></div>
    }
    ${pageOf("<Host/>")}`);
  await page.click("button");
  await expect(page.locator("div")).toHaveText("otherlater");
});
