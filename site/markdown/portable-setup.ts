// A setup may use the names that only tests have, such as `stub_http`. Copied into a main.qwe, those would not check.

import { BUILTINS_WITH_TESTING, parse, SETUP, walk } from "#language";

const TEST_ONLY = [...BUILTINS_WITH_TESTING.values()].filter(({ where }) => where === "test").map(({ name }) => name);

type Statement = ReturnType<typeof parse>["file"]["body"][number];

function namesIn(statement: Statement) {
  const used: string[] = [];
  const declared = statement.kind === "function" && statement.name ? [statement.name] : [];
  walk(statement, (node) => {
    if (node.kind === "name") used.push(node.name);
  });
  if (statement.kind === "let") {
    walk(statement.pattern, (node) => {
      if (node.kind === "namePattern") declared.push(node.name);
    });
  }
  return { statement, used, declared };
}

/** The setup without the statements that need a test's names, directly or through one another. */
export function portableSetup(setup: string): string {
  const { file } = parse(SETUP, setup);
  const statements = file.body.map(namesIn);
  const own = statements.flatMap(({ declared }) => declared);
  const unavailable = new Set(TEST_ONLY.filter((name) => !own.includes(name)));
  const needsTests = ({ used }: (typeof statements)[number]) => used.some((name) => unavailable.has(name));
  for (let size = 0; size !== unavailable.size; ) {
    size = unavailable.size;
    for (const name of statements.filter(needsTests).flatMap(({ declared }) => declared)) unavailable.add(name);
  }
  if (!statements.some(needsTests)) return setup;
  // Each statement goes with the comments above it and the rest of its last line.
  const ends = file.body.map(
    ({ at }) => at.end + (/^[ \t;]*(\/\/.*)?\n/.exec(file.source.slice(at.end))?.[0].length ?? 0),
  );
  const kept = statements.map((each, index) =>
    needsTests(each) ? "" : file.source.slice(ends[index - 1] ?? 0, ends[index]),
  );
  return kept.join("").replace(/^\n+/, "");
}
