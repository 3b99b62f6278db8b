// Each program twice: in Quillo, and as one would write it in plain JavaScript. `work` gives the answer to compare.

export const PROGRAMS = {
  "recursive calls": {
    quillo: `
      fn fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
      fn work() = fib(36)`,
    js: `
      const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
      const work = () => fib(36);`,
  },
  "an int loop": {
    quillo: `
      fn work() {
          let total = 0
          for i in 0..30_000_000 { total = (total + i * 7) % 1_000_003 }
          total
      }`,
    js: `
      function work() {
        let total = 0;
        for (let i = 0; i < 30_000_000; i++) total = (total + i * 7) % 1_000_003;
        return total;
      }`,
  },
  "a float loop": {
    quillo: `
      fn escapes(cx, cy) {
          let x = 0.0
          let y = 0.0
          let steps = 0
          while steps < 200 && x * x + y * y <= 4.0 {
              let next = x * x - y * y + cx
              y = 2.0 * x * y + cy
              x = next
              steps += 1
          }
          steps
      }
      fn work() {
          let total = 0
          for row in 0..700 { for col in 0..700 { total += escapes(col / 233.0 - 2.0, row / 233.0 - 1.5) } }
          total
      }`,
    js: `
      function escapes(cx, cy) {
        let x = 0, y = 0, steps = 0;
        while (steps < 200 && x * x + y * y <= 4) {
          const next = x * x - y * y + cx;
          y = 2 * x * y + cy;
          x = next;
          steps += 1;
        }
        return steps;
      }
      function work() {
        let total = 0;
        for (let row = 0; row < 700; row++) for (let col = 0; col < 700; col++) total += escapes(col / 233 - 2, row / 233 - 1.5);
        return total;
      }`,
  },
  "building a million-item list": {
    quillo: `
      fn work() {
          let items = []
          for i in 0..1_000_000 { items = push(items, i * 2) }
          len(items) + items[-1]
      }`,
    js: `
      function work() {
        const items = [];
        for (let i = 0; i < 1_000_000; i++) items.push(i * 2);
        return items.length + items.at(-1);
      }`,
  },
  "building a million-key map": {
    quillo: `
      fn work() {
          let seen = {}
          for i in 0..1_000_000 { seen = set(seen, "k" + i, i) }
          len(seen) + seen.k77
      }`,
    js: `
      function work() {
        const seen = new Map();
        for (let i = 0; i < 1_000_000; i++) seen.set("k" + i, i);
        return seen.size + seen.get("k77");
      }`,
  },
  "a sieve, by index": {
    quillo: `
      fn work() {
          let limit = 3_000_000
          let prime = for _ in 0..limit => true
          let found = 0
          for n in 2..limit {
              if prime[n] {
                  found += 1
                  let multiple = n * 2
                  while multiple < limit { prime = set(prime, multiple, false); multiple += n }
              }
          }
          found
      }`,
    js: `
      function work() {
        const limit = 3_000_000;
        const prime = new Array(limit).fill(true);
        let found = 0;
        for (let n = 2; n < limit; n++) {
          if (!prime[n]) continue;
          found += 1;
          for (let multiple = n * 2; multiple < limit; multiple += n) prime[multiple] = false;
        }
        return found;
      }`,
  },
  "a grid, by row and column": {
    quillo: `
      fn work() {
          let n = 1000
          let paths = for _ in 0..n => for _ in 0..n => 1
          for i in 1..n { for j in 1..n { paths = set(paths, i, set(paths[i], j, (paths[i - 1][j] + paths[i][j - 1]) % 1_000_007)) } }
          paths[-1][-1]
      }`,
    js: `
      function work() {
        const n = 1000;
        const paths = Array.from({ length: n }, () => new Array(n).fill(1));
        for (let i = 1; i < n; i++) for (let j = 1; j < n; j++) paths[i][j] = (paths[i - 1][j] + paths[i][j - 1]) % 1_000_007;
        return paths.at(-1).at(-1);
      }`,
  },
  records: {
    quillo: `
      type Particle = { x: float, y: float, dx: float, dy: float, bounces: int }
      fn moved(p: Particle) -> Particle {
          let x = p.x + p.dx
          if x > 100 || x < 0 { { ...p, dx: -p.dx, bounces: p.bounces + 1 } } else { { ...p, x, y: p.y + p.dy } }
      }
      fn work() {
          let all = for i in 0..1000 => Particle({ x: i / 10.1, y: 0.5, dx: 1.37 + i / 1000.0, dy: 0.013, bounces: 0 })?
          for _ in 0..1500 { all = map(all, moved) }
          sum(map(all, (p) => p.bounces))
      }`,
    js: `
      function moved(p) {
        const x = p.x + p.dx;
        return x > 100 || x < 0 ? { ...p, dx: -p.dx, bounces: p.bounces + 1 } : { ...p, x, y: p.y + p.dy };
      }
      function work() {
        let all = Array.from({ length: 1000 }, (_, i) => ({ x: i / 10.1, y: 0.5, dx: 1.37 + i / 1000, dy: 0.013, bounces: 0 }));
        for (let round = 0; round < 1500; round++) all = all.map(moved);
        return all.reduce((total, p) => total + p.bounces, 0);
      }`,
  },
  "trees, with patterns": {
    quillo: `
      fn grow(depth) = depth == 0 ? { leaf: 1 } : { left: grow(depth - 1), right: grow(depth - 1) }
      fn leaves(tree) = match tree { { leaf } => leaf, { left, right } => leaves(left) + leaves(right) }
      fn work() = sum(for _ in 0..60 => leaves(grow(15)))`,
    js: `
      const grow = (depth) => (depth === 0 ? { leaf: 1 } : { left: grow(depth - 1), right: grow(depth - 1) });
      const leaves = (tree) => tree.leaf ?? leaves(tree.left) + leaves(tree.right);
      function work() {
        let total = 0;
        for (let round = 0; round < 60; round++) total += leaves(grow(15));
        return total;
      }`,
  },
  "floats in records": {
    quillo: `
      fn pulled(b, all) {
          let pull = 0.0
          for other in all {
              let dx = other.x - b.x
              let dy = other.y - b.y
              let squared = dx * dx + dy * dy + 0.01
              pull += dx * other.mass / (squared * sqrt(squared))
          }
          { x: b.x + b.v * 0.001, y: b.y, v: b.v + pull * 0.001, mass: b.mass }
      }
      fn work() {
          let all = for i in 0..20 => { x: i * 1.1, y: i * 0.7, v: 0.01, mass: 1.5 }
          for _ in 0..20_000 { all = map(all, (b) => pulled(b, all)) }
          floor(all[0].x * 100)
      }`,
    js: `
      function pulled(b, all) {
        let pull = 0;
        for (const other of all) {
          const dx = other.x - b.x, dy = other.y - b.y;
          const squared = dx * dx + dy * dy + 0.01;
          pull += (dx * other.mass) / (squared * Math.sqrt(squared));
        }
        return { x: b.x + b.v * 0.001, y: b.y, v: b.v + pull * 0.001, mass: b.mass };
      }
      function work() {
        let all = Array.from({ length: 20 }, (_, i) => ({ x: i * 1.1, y: i * 0.7, v: 0.01, mass: 1.5 }));
        for (let step = 0; step < 20_000; step++) all = all.map((b) => pulled(b, all));
        return Math.floor(all[0].x * 100);
      }`,
  },
  pipelines: {
    quillo: `
      fn work() {
          let orders = for i in 0..20_000 => { id: i, qty: i % 7, price: i % 90 + 10 }
          sum(for _ in 0..200 => orders | filter((o) => o.qty > 2) | map((o) => o.qty * o.price) | reduce(0, (a, b) => a + b))
      }`,
    js: `
      function work() {
        const orders = Array.from({ length: 20_000 }, (_, i) => ({ id: i, qty: i % 7, price: (i % 90) + 10 }));
        let total = 0;
        for (let round = 0; round < 200; round++) {
          total += orders.filter((o) => o.qty > 2).map((o) => o.qty * o.price).reduce((a, b) => a + b, 0);
        }
        return total;
      }`,
  },
  text: {
    quillo: `
      fn work() {
          let total = 0
          for i in 0..200_000 {
              let line = \`  order \${i},Café \${i % 13},paid  \`
              let cells = split(trim(line), ",")
              total += len(join([upper(cells[1]), replace(cells[0], " ", "-")], ";"))
              for letter in cells[2] { if letter == "a" { total += 1 } }
          }
          total
      }`,
    js: `
      function work() {
        let total = 0;
        for (let i = 0; i < 200_000; i++) {
          const line = \`  order \${i},Café \${i % 13},paid  \`;
          const cells = line.trim().split(",");
          total += [cells[1].toUpperCase(), cells[0].replaceAll(" ", "-")].join(";").length;
          for (const letter of cells[2]) if (letter === "a") total += 1;
        }
        return total;
      }`,
  },
  "a map as a table": {
    quillo: `
      fn work() {
          let words = for i in 0..5000 => "w" + i * 7919 % 3001
          let counts = {}
          for _ in 0..400 { for word in words { counts = set(counts, word, get(counts, word, 0) + 1) } }
          len(counts) + counts.w0
      }`,
    js: `
      function work() {
        const words = Array.from({ length: 5000 }, (_, i) => "w" + ((i * 7919) % 3001));
        const counts = new Map();
        for (let round = 0; round < 400; round++) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
        return counts.size + counts.get("w0");
      }`,
  },
  JSON: {
    quillo: `
      fn work() {
          let rows = for i in 0..2000 => { id: i, name: "item " + i, tags: ["a", "b"], weight: i + 0.25, sold: i % 2 == 0 }
          sum(for _ in 0..50 => len(json.parse(json.stringify(rows)?)?))
      }`,
    js: `
      function work() {
        const rows = Array.from({ length: 2000 }, (_, i) => ({ id: i, name: "item " + i, tags: ["a", "b"], weight: i + 0.25, sold: i % 2 === 0 }));
        let total = 0;
        for (let round = 0; round < 50; round++) total += JSON.parse(JSON.stringify(rows)).length;
        return total;
      }`,
  },
  sorting: {
    quillo: `
      fn work() {
          let numbers = for i in 0..200_000 => i * 7919 % 100_003
          let people = map(numbers, (n) => { name: "p" + n, age: n % 90 })
          sort(numbers)[1000] + sort_by(people, (p) => p.name)[5].age
      }`,
    js: `
      function work() {
        const numbers = Array.from({ length: 200_000 }, (_, i) => (i * 7919) % 100_003);
        const people = numbers.map((n) => ({ name: "p" + n, age: n % 90 }));
        const byName = people.toSorted((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0));
        return numbers.toSorted((a, b) => a - b)[1000] + byName[5].age;
      }`,
  },
};
