import { expect, onTestFinished, test, vi } from "vitest";
import { programFolder, quillo, serve } from "../support/quillo.ts";

const TOOLS = `
fn mcp redirects() = reply 303 redirect("/sign-in")
fn mcp refuses() = reply 401
fn mcp explains() = reply 401 "Members only"
fn mcp misses() = reply 404
route POST /sign-in = set_session({ user: "ada" })
`;

const TESTS = `
test "with no one signed in" {
    let said = tool => ai_client().call(tool).text
    for tool in ["redirects", "refuses"] { expect(contains(said(tool), "sign in, and make a token"), true) }
    expect([said("explains"), said("misses")], ["Members only", "the tool answered with status 404"])
}
test "with someone signed in" {
    let ada = visitor()
    ada.post("/sign-in")
    expect(ai_client({ visitor: ada }).call("redirects").text, "the tool answered with status 303")
}`;

test("a tool that turns a stranger away tells the client to sign in", () => {
  const folder = programFolder({ "main.qwe": TOOLS, "tools.test.qwe": TESTS });
  expect(quillo(folder, "test").stdout).toContain("2 passed, 0 failed");
});

test.each([
  ["", /claude mcp add .*\/_quillo\/mcp\nTo call them with no one signed in, add --header/],
  [', url: "https://app.example"', /claude mcp add .*\/_quillo\/mcp --header/],
])("--watch prints a line that signs in by OAuth, if that serves this machine (%#)", async (url, line) => {
  const folder = programFolder({ "main.qwe": `${TOOLS}mcp_oauth({ sign_in: "/sign-in"${url} })` });
  const server = await serve(folder, "--watch");
  onTestFinished(async () => void (await server.stop()));
  await vi.waitFor(() => expect(server.log()).toMatch(line), 30_000);
});
