import { expect, test } from "vitest";
import { readSettings } from "../../site/settings.ts";

test("nothing is linked unless it is set", () => {
  expect(readSettings({ SITE_EDIT_URL: "" })).toEqual({ url: undefined, base: "/", editUrl: undefined, community: [] });
});

test.each(["docs", "/docs", "docs/", "/docs/"])("the base may be written %s", (SITE_BASE) => {
  expect(readSettings({ SITE_BASE }).base).toBe("/docs/");
});

test.each([{ SITE_URL: "example.com" }, { SITE_EDIT_URL: "javascript:x" }, { SITE_COMMUNITY: "https://example.com" }])(
  "%o is refused by name",
  (env) => expect(() => readSettings(env)).toThrow(Object.keys(env)[0]),
);
