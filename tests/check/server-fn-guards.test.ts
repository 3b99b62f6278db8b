import { expect, test } from "vitest";
import { analyse } from "../../runtime/program.ts";

const HELPERS = `
component Tools() = <button onclick={() => wipe()}>Wipe</button>
fn me() = db.one("select * from users where name = ?", session().user)?
fn is_guest() = session().user == null
fn require_staff() { if !me().staff { reply 404 } }
fn staff_or_error() = session().staff ? true : err("no")
fn denial() { if !session().staff { return redirect("/") } }
fn staff_page(content) { require_staff(); content }
view StaffOnly(children) = <div>{session().staff && children}</div>
view Menu(user) = <nav>{user.staff ? <Tools/> : null}</nav>
`;

const findings = (body: string, wipe = '"wiped"') =>
  analyse({ readSource: () => `server fn wipe() = ${wipe}${HELPERS}route GET /:id { ${body} }` }, { main: "main.qwe" })
    .diagnostics.map(({ code }) => code)
    .filter((code) => code.startsWith("server_fn"));

test.each([
  "if session().staff != true { reply 403 }; <Tools/>",
  'if id != "secret" { reply 401 }; <Tools/>',
  'if id != "secret" { return respond(403) }; <Tools/>',
  "session().user ?? reply 404; <Tools/>",
  'if !session().user { return redirect("/") }; <Tools/>',
  'if is_guest() { return redirect("/") }; <Tools/>',
  'let { user } = session(); if user == null { return "Sign in." }; <Tools/>',
  'if request.headers.authorization != "key" { reply 404 }; <Tools/>',
  'if cookie("key") == "key" { <Tools/> } else { "no" }',
  'match me().role { "staff" => <Tools/>, _ => "no" }',
  'match session().user { null => "no", _ => <Tools/> }',
  "<main>{me().level > 2 && <Tools/>}</main>",
  "let page = <Tools/>; require_staff(); page",
  "staff_or_error()?; <Tools/>",
  "let denied = denial(); if denied { return denied }; <Tools/>",
  "staff_page(<Tools/>)",
  "<StaffOnly><Tools/></StaffOnly>",
  "<Menu user={me()}/>",
])("the route's own check does not guard the call: %s", (body) => {
  expect(findings(body)).toEqual(["server_fn_unguarded"]);
  expect(findings(body, "{ require_staff(); 1 }")).toEqual([]);
  expect(findings(body, "request.ip")).toEqual([]);
});

test.each([
  "<Tools/>",
  'db.one("select * from posts where id = ?", id)? ?? reply 404; <Tools/>',
  'if id == "old" { return redirect("/new") }; <Tools/>',
  'if session().user { return redirect("/home") }; <Tools/>',
  'if !is_guest() { return redirect("/home") }; <Tools/>',
  'if is_guest() { return <Tools/> }; "Welcome back."',
  'session().user ? "Welcome back." : <Tools/>',
  "<main>{session().user && <b>Hello</b>}<Tools/></main>",
  "<main><StaffOnly>Hello</StaffOnly><Tools/></main>",
  "request.query.tools ? <Tools/> : null",
  "print(me()); <Tools/>",
])("anyone can get this page, so its server fn is meant for anyone: %s", (body) => expect(findings(body)).toEqual([]));
