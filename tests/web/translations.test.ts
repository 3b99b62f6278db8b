import { expect, onTestFinished, test } from "vitest";
import { failureOf, linesOf } from "../db/engines.ts";
import { runFolder } from "../support/in-process.ts";
import { send, serve } from "../support/quillo.ts";
import { folderWith } from "./support.ts";

test("plurals follow CLDR for the digits as they are written", async () => {
  expect(
    await linesOf(`translations({
        en: { n: { one: "one", other: "other" }, only: { zero: "none", one: "one", other: "{count} of them" } },
        pl: { n: { one: "one", few: "few", many: "many", other: "other" } },
        fr: {},
      })
      fn forms(key, counts) = map(counts, (count) => t(key, { count }))
      print(forms("n", [1, -1, 1.0, 1.0m, 0, null, "many", math.inf]), t("n"))
      print(with_locale("pl", () => forms("n", [1, 22, 12, 1.5, 9007199254740993])))
      print(with_locale("fr", () => forms("n", [0])), forms("only", [0, 0.0, 1]))`),
  ).toEqual([
    '["one", "one", "other", "other", "other", "other", "other", "other"] other',
    '["one", "few", "many", "other", "few"]',
    '["other"] ["none", "0.0 of them", "one"]',
  ]);
});

test("values and unknown keys stay text, even in raw markup", async () => {
  expect(
    await linesOf(`translations({ en: { hi: "<b>{a}</b> {b} {c} $&" } })
      let given = { a: "<i>{b}", b: <u>x</u> }
      print(t("hi", given))
      print(<p>{raw(t("hi", given))}{raw(t("<script>"))}</p>)`),
  ).toEqual(["<b><i>{b}</b> <u>x</u> {c} $&", "<p><b>&lt;i&gt;{b}</b> <u>x</u> {c} $&&lt;script&gt;</p>"]);
});

test("a locale is matched exactly, then by its language, then by any of that language", async () => {
  expect(
    await linesOf(`print(locale())
      translations({ "pt-BR": {}, "pt-PT": {}, "de-AT": {}, de: {} })
      print(for name in ["PT_pt", "pt", "de-CH", "fi", ""] => with_locale(name, locale))
      print(with_locale("de", () => [with_locale("pt-PT", locale), format_number(1234.5)]))`),
  ).toEqual(["null", '["pt-PT", "pt-BR", "de", "pt-BR", "pt-BR"]', '["pt-PT", "1.234,5"]']);
});

test.each([
  ['t("a")', "call `translations` first"],
  ["translations({ en: { a: { b: 1 } } })", "`a.b` must be text or a map"],
  ['translations({ en: {} }, { default: "de" })', "none of the locales"],
  ['translations({ "pt-BR": {}, pt_br: {} })', "the same locale"],
  ['translations("words")', "no folder `words`"],
])("%s is refused", async (source, message) => expect(await failureOf(source)).toContain(message));

const WORDS = '{\n  "tea": "чай 茶"\n}\n';

test.each([
  ["a byte order mark and CRLF", "ru.json", `\ufeff${WORDS.replaceAll("\n", "\r\n")}`, "чай 茶"],
  ["an underscore and capitals", "ru_RU.JSON", WORDS, "чай 茶"],
  ["UTF-16", "ru.json", Buffer.from(`\ufeff${WORDS}`, "utf16le"), "words/ru.json is not UTF-8"],
  ["Latin-1", "fr.json", Buffer.from('{"tea":"thé"}', "latin1"), "words/fr.json is not UTF-8"],
  ["a trailing comma", "ru.json", '{\n"tea": "x",\n}', /words\/ru.json: .*line 3/],
  ["a name that is no locale", "russian.json", WORDS, "words/russian.json is not named for a locale"],
])("a file with %s is read, or its fault is named", async (_, name, content, expected) => {
  const files = {
    "main.qwe": 'translations("words"); print(t("tea"))',
    [`words/${name}`]: content,
    "words/._ru.json": "\0",
  };
  const { printed, logged } = await runFolder(folderWith(files));
  expect(printed + logged).toMatch(expected);
});

test("a request's locale comes from the rule, once, and else from its headers", async () => {
  const server = await serve(
    folderWith({
      "main.qwe": `translations({ en: {}, de: {}, fr: {} })
        let asked = 0
        locale_from((r) => { asked += 1; sleep(1); let _ = t("x"); r.query.lang == "boom" ? 1 / (asked - 1) : r.query.lang })
        route GET / { asked = 0; join(parallel(locale, locale), " ") + " " + asked }
        route GET /fixed = with_locale("de", locale)`,
    }),
  );
  onTestFinished(() => void server.stop());
  const get = (path: string, language: string) =>
    send(server.port, { send: `GET ${path}`, headers: { "accept-language": language } });
  expect((await get("/?lang=fr", "de")).body).toBe("fr fr 1");
  expect((await get("/?lang=boom", "de")).body).toBe("de de 1");
  expect((await get("/", "de;q=0, *;q=0.1, fr;q=bad")).body).toBe("en en 1");
  const weighed = await get("/", "fi, en;q=0.3, FR-ca ; q=0.8, de;q=0.8");
  expect([weighed.body, weighed.headers.vary]).toEqual(["fr fr 1", expect.stringContaining("accept-language")]);
  expect((await get("/fixed", "fr")).headers.vary ?? "").not.toContain("accept-language");
});
