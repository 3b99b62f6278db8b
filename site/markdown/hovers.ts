// What the language service says of the names in a page's examples, worked out while the site is built.

import { type Fences, filePathOf, type PageExample } from "#fences";
import {
  BUILTINS_WITH_TESTING,
  LanguageService,
  loadSqlInspector,
  MAIN_FILE,
  namesIn,
  SCENARIO,
  SETUP,
} from "#language";
import type { DescribeName } from "../code/to-html.ts";
import type { HoverText } from "../examples/hover.ts";

type Fence = Fences["setups"][number];

// With it, a query's rows have the types of their columns.
const inspectSql = await loadSqlInspector();

function serviceFor({ example: { source, setup, scenario, files } }: PageExample): LanguageService {
  const texts = new Map([[MAIN_FILE, source], ...Object.entries(files)]);
  const testFile = [...texts].find(([path]) => path.endsWith(".test.qwe"));
  const tests = testFile && { path: testFile[0], text: testFile[1] };
  return new LanguageService({
    main: MAIN_FILE,
    prelude: setup === null ? undefined : { path: SETUP, text: setup },
    extra: scenario === null ? tests : { path: SCENARIO, text: scenario },
    builtins: BUILTINS_WITH_TESTING,
    read: (path) => texts.get(path) ?? null,
    listFolder: (folder) => namesIn(folder, texts.keys()),
    inspectSql,
  });
}

/** The file that holds a fence, and where in it the fence starts. Several setups make one file. */
function placeOf(fence: Fence, { setups, scenario }: Fences): [path: string, start: number] {
  if (!setups.includes(fence)) return [filePathOf(fence) ?? (fence === scenario ? SCENARIO : MAIN_FILE), 0];
  const above = setups.slice(0, setups.indexOf(fence));
  return [SETUP, above.reduce((length, { value }) => length + value.replace(/\r\n/g, "\n").length + 1, 0)];
}

/** The hovers of one page. Each text is sent once, and the names in the code refer to it by number. */
export class PageHovers {
  private readonly numbers = new Map<string, number>();
  private readonly services = new Map<PageExample, LanguageService>();

  constructor(private readonly addressOfBuiltin: (name: string) => string | undefined) {}

  describerFor(fence: Fence, example: PageExample): DescribeName {
    const service = this.services.get(example) ?? serviceFor(example);
    this.services.set(example, service);
    const [path, start] = placeOf(fence, example.fences);
    return (offset) => {
      const hover = service.hover(path, start + offset);
      if (!hover || start + offset < hover.start || start + offset >= hover.end) return null;
      // `let x` alone tells the reader nothing.
      if (hover.text === "" && /^((let|state) )?\w+$/.test(hover.heading)) return null;
      const key = JSON.stringify([hover.heading, hover.text] satisfies HoverText);
      if (!this.numbers.has(key)) this.numbers.set(key, this.numbers.size);
      return { hover: this.numbers.get(key) as number, href: hover.builtin && this.addressOfBuiltin(hover.builtin) };
    };
  }

  get html(): string {
    const json = `[${[...this.numbers.keys()].join()}]`.replaceAll("<", "\\u003c");
    return this.numbers.size === 0 ? "" : `<script type="application/json" id="hovers">${json}</script>`;
  }
}
