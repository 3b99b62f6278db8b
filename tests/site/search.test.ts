import { expect, test } from "vitest";
import { createSearch } from "../../site/search/rank.ts";
import { misses, readPages, readQuestions } from "./search-pages.ts";

const pages = readPages();
const search = createSearch(pages);
const first = (question: string) => search(question)[0]?.id;

test("every page has keywords", () => {
  expect(pages.filter(({ keywords }) => keywords.length === 0).map(({ id }) => id)).toEqual([]);
});

test.each([
  ["tuning", 0.95],
  ["frameworks", 0.95],
  ["everyday", 0.9],
  ["paraphrases", 0.9],
  ["sentences", 0.9],
  ["held-out", 0.9],
])("the %s questions find a right page among the first three", (name, share) => {
  const questions = readQuestions(name);
  const known = new Set(pages.map(({ id }) => id));
  expect(questions.flatMap(({ ids }) => ids).filter((id) => !known.has(id))).toEqual([]);
  const missed = misses(search, name);
  expect(1 - missed.length / questions.length, missed.join("\n")).toBeGreaterThanOrEqual(share);
});

test("each builtin, keyword and operator finds a page about it first", () => {
  const namesOf = new Map(pages.map(({ id, names }) => [id, names]));
  const lost = [...namesOf.values()].flat().filter((name) => !namesOf.get(first(name))?.includes(name));
  expect(lost).toEqual([]);
});

test.each([
  ["?", "syntax/try"],
  ["`??`", "syntax/fallback"],
  ["what does ?? mean?", "syntax/fallback"],
  ["what does ? do", "syntax/try"],
  ["a | b", "syntax/pipe"],
  ["x=>x", "syntax/lambda"],
  ["===", "syntax/comparison"],
  ["what does with do?", "syntax/with"],
  ["fn mcp prompt", "syntax/fn-mcp-prompt"],
  ["for loop", "syntax/for"],
  ["while loop", "syntax/while"],
  ["Set_Cookie()", "reference/set_cookie"],
  ["setCookie", "reference/set_cookie"],
  ["db.qu", "reference/db.query"],
  ["thumbn", "reference/image.convert"],
  ["f-strings", "syntax/text"],
  ["redirct", "reference/redirect"],
  ["uppercsae", "reference/upper"],
  ["string to date", "reference/date.parse"],
  ["date to string", "reference/date.format"],
  ["throttle zebras?", "reference/rate_limit"],
])("%s finds %s", (question, id) => {
  expect(first(question)).toBe(id);
});

test("the mark that ends a question is no operator", () => {
  for (const question of ["how do I hash a password?", "how do I hash a password ?"]) {
    expect(first(question)).toBe("reference/crypto.hash_password");
  }
});

test("a question with nothing to go by finds nothing", () => {
  for (const question of ["", "  ", "how to", "zzzqqq", "🎭", "\\", "z".repeat(100_000)]) {
    expect(search(question)).toEqual([]);
  }
});

test("a result opens at its section, with the sentence that has the words", () => {
  const sections = [
    { heading: "Tickets", anchor: "tickets", passages: ["Tickets are sold at the door."] },
    { heading: "Coats", anchor: "coats", passages: ["The room is downstairs. Umbrellas are kept <free> of charge."] },
  ];
  const page = { id: "visit", title: "A visit", description: "What to know.", signature: null, sections };
  const searchOne = createSearch([{ ...page, names: [], keywords: [] }]);
  expect(searchOne("where do I leave an umbrella")).toMatchObject([
    { anchor: "coats", excerpt: ["", "Umbrellas", " are kept <free> of charge."] },
  ]);
  expect(searchOne("visiting")).toMatchObject([{ anchor: "", excerpt: ["What to know."] }]);
});
