import fc from "fast-check";
import { expect, test } from "vitest";
import { runSource } from "../support/in-process.ts";

// Random runs of edits, copies and reads over two lists and two maps, against a model that copies at every step.

const side = fc.constantFrom("a", "b");
const step = fc.record({ kind: fc.nat(7), to: side, from: side, times: fc.integer({ min: 1, max: 60 }) });

function programAndModel(steps) {
  const lines = ["let list_a = [0]; let list_b = [0]; let map_a = {}; let map_b = {}; let kept = []"];
  const lists = { a: [0], b: [0] };
  const maps = { a: new Map(), b: new Map() };
  const kept: unknown[] = [];
  steps.forEach(({ kind, to, from, times }, n) => {
    const repeat = (code, model) => {
      lines.push(`for i in 0..${times} { ${code} }`);
      for (let i = 0; i < times; i++) model(i);
    };
    const [list, map] = [`list_${to}`, `map_${to}`];
    [
      () => repeat(`${list} = push(${list}, ${n})`, () => (lists[to] = [...lists[to], n])),
      () =>
        repeat(
          `${list} = set(${list}, i % len(${list}), ${n})`,
          (i) => (lists[to] = lists[to].with(i % lists[to].length, n)),
        ),
      () => repeat(`${map} = set(${map}, "k" + i, ${n})`, (i) => (maps[to] = new Map(maps[to]).set(`k${i}`, n))),
      () =>
        repeat(
          `${map} = remove(${map}, "k" + i * 2)`,
          (i) => (maps[to] = new Map([...maps[to]].filter(([key]) => key !== `k${i * 2}`))),
        ),
      () => repeat(`${list} = list_${from}`, () => (lists[to] = lists[from])),
      () => repeat(`${map} = map_${from}`, () => (maps[to] = maps[from])),
      () =>
        repeat(
          `if len(${list}) > 1 { ${list} = drop(${list}, 1) }`,
          () => (lists[to] = lists[to].slice(lists[to].length > 1 ? 1 : 0)),
        ),
      () => {
        lines.push(`kept = push(kept, [${list}, ${map}])`);
        kept.push([lists[to], Object.fromEntries(maps[to])]);
      },
    ][kind]();
  });
  lines.push("print(json.stringify([kept, list_a, list_b, map_a, map_b]))");
  const expected = JSON.stringify([kept, lists.a, lists.b, Object.fromEntries(maps.a), Object.fromEntries(maps.b)]);
  return { source: lines.join("\n"), expected };
}

test("no edit changes a value that something else still holds", async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 40 }), async (steps) => {
    const { source, expected } = programAndModel(steps);
    expect((await runSource(source)).printed).toBe(`${expected}\n`);
  });
  await fc.assert(property, { seed: 20270102, numRuns: 150 });
});

test("no edit of a grid changes a row or a grid that something else still holds", async () => {
  const gridStep = fc.record({ kind: fc.nat(9), a: fc.nat(2), b: fc.nat(2), times: fc.integer({ min: 1, max: 30 }) });
  const property = fc.asyncProperty(
    fc.constantFrom(3, 40),
    fc.array(gridStep, { minLength: 20 }),
    async (width, steps) => {
      const row = `for _ in 0..${width} => 0`;
      const lines = [
        `let row = ${row}; let grid = for _ in 0..3 => ${steps.length % 2 ? row : "row"}; let kept = [row]`,
      ];
      let grid = Array(3).fill(Array(width).fill(0));
      const kept: unknown[] = [grid[0]];
      steps.forEach(({ kind, a, b, times }, n) => {
        const keep = (code, value) => lines.push(`kept = push(kept, ${code})`) && kept.push(value);
        const edit = (from) => {
          lines.push(
            `for i in 0..${times} { grid = set(grid, ${a}, set(grid[${from}], i % len(grid[0]), grid[${b}][0] + ${n})) }`,
          );
          for (let i = 0; i < times; i++) grid = grid.with(a, grid[from].with(i % width, grid[b][0] + n));
        };
        const others = [
          () => keep(`grid[${a}]`, grid[a]),
          () => keep("grid", grid),
          () => keep("last(grid)", grid[2]),
          () => lines.push(`grid = set(grid, ${a}, grid[${b}])`) && (grid = grid.with(a, grid[b])),
          () => edit(b),
        ];
        (others[kind] ?? (() => edit(a)))();
      });
      const { printed } = await runSource(`${lines.join("\n")}\nprint(json.stringify([kept, grid]))`);
      expect(printed).toBe(`${JSON.stringify([kept, grid])}\n`);
    },
  );
  await fc.assert(property, { seed: 20270102, numRuns: 200 });
});
