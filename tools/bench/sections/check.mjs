// `quillo check` on a program of records, functions, views and routes, at two sizes.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { interleave } from "../support/interleave.mjs";
import { QUILLO } from "../support/load.mjs";
import { temporaryFolder } from "../support/temporary-folder.mjs";

/** Twenty lines, which call into the part before them so that whole-program passes have chains to follow. */
const part = (n) => `type Item${n} = { name: str, price: dec, tags: list<str> = [] }
let LIMIT_${n} = ${n + 10}
fn total_${n}(items: list<Item${n}>) -> dec ! str {
  if len(items) > LIMIT_${n} { return err("too many") }
  let sum_so_far = ${n > 0 ? `total_${n - 1}([])?` : "0m"}
  for item in items { sum_so_far += item.price }
  sum_so_far
}
view Row${n}(item: Item${n}) = <li.row>
  <a href="/items${n}/1">{item.name}</a> {item.tags | map((tag) => upper(tag)) | join(", ")}
</li>
route GET /items${n}/:id(int) ? { page: int = 1 } with db {
  let rows = db.query("select * from items where shop = ? limit 20 offset ?", id, page * 20)?
  <ul>{for row in rows => <Row${n} item={Item${n}(row)?}/>}</ul>
}
route POST /items${n} { json: Item${n} } = match total_${n}([json]) {
  dec as total if total > 100 => reply 402 \`\${total} is too much\`
  other => { total: other }
}

`;

export default async function check() {
  const folder = temporaryFolder();
  const timer = (lines) => {
    const path = join(folder, `lines-${lines}.qwe`);
    writeFileSync(path, Array.from({ length: lines / 20 }, (_, n) => part(n)).join(""));
    return () => {
      const began = performance.now();
      const printed = execFileSync(process.execPath, [QUILLO, "check", path], { encoding: "utf8" });
      if (!printed.endsWith(": ok\n")) throw new Error(`the program of ${lines} lines is not clean: ${printed}`);
      return performance.now() - began;
    };
  };
  const sizes = [1000, 10_000, 100_000];
  const ms = await interleave(Object.fromEntries(sizes.map((lines) => [lines, timer(lines)])), 3);
  // Start-up is much of the smallest run, so the second step is the harder test.
  return sizes.slice(1).map((lines) => ({
    work: `\`quillo check\` on ${lines.toLocaleString("en")} lines`,
    measure: "time, against a tenth of the lines",
    ratio: ms[lines] / ms[lines / 10],
    target: { atMost: 10 },
    detail: `${ms[lines].toFixed(0)} ms and ${ms[lines / 10].toFixed(0)} ms`,
  }));
}
