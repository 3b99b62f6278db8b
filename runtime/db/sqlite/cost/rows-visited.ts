import { getOrAdd } from "../../../context/maps.ts";
import { type Instruction, opensTree, type Plan, type Root, rootClearedBy, rootOpenedBy } from "./plan.ts";

// An upper bound on the rows that a statement visits. A lookup by a unique key compiles to no loop and counts as one
// row. Any other search is taken to visit its whole table, and loops inside each other multiply.

export interface Sizes {
  rowsOf(root: Root): number;
  /** How many rows a virtual table may give, such as `json_each` or a full-text search. */
  virtualRows(): number;
  /** The value of the nth placeholder, counted from 1, if it is a whole number. */
  placeholder(number: number): number | null;
}

const STEPS = new Set(["Next", "Prev", "SorterNext", "VNext"]);
const ADDS_ROW = new Set(["Insert", "IdxInsert", "SorterInsert"]);
const UNBOUNDED = new Set(["Vacuum", "IntegrityCk"]);

/** The instructions that copy a row out, and whose second operand is therefore no address. */
const NEVER_JUMPS =
  /^(Column|Rowid|IdxRowid|DeferredSeek|RealAffinity|S?Copy|Function|Integer|Real|String8|Null|ResultRow)$/;

/** Counting or clearing a table works by pages, each of which holds about this many rows. */
const ROWS_A_PAGE = 20;

/** A call of one of Quillo's own SQL functions takes about as long as visiting this many rows. */
const ROWS_A_CALL = 10;

/** A range of instructions, such as a loop, that runs a different number of times than the code around it. */
interface Region {
  readonly end: number;
  /**
   * Given how often the enclosing code runs, gives how often the region does. It is called when the region is reached.
   */
  times(outer: number): number;
}

class ProgramCost {
  private readonly regions = new Map<number, Region[]>();
  private readonly roots = new Map<number, Root>();
  /** The rows put so far into each temporary table, coroutine and set of rowids. */
  private readonly gathered = new Map<string, number>();
  private readonly duplicates = new Map<number, number>();
  private readonly calls = new Map<number, number>();
  private busiest = 1;

  constructor(
    private readonly program: readonly Instruction[],
    private readonly sizes: Sizes,
    private readonly triggerRows: number,
  ) {
    for (const [address, instruction] of program.entries()) this.findRegion(address, instruction);
  }

  private addRegion(start: number, end: number, times: Region["times"]): void {
    const regions = getOrAdd(this.regions, start, (): Region[] => []);
    regions.push({ end, times });
    regions.sort((a, b) => b.end - a.end);
  }

  private findRegion(address: number, { opcode, p1, p2 }: Instruction): void {
    const isBackwards = p2 <= address;
    if (STEPS.has(opcode) && isBackwards) {
      this.addRegion(p2, address, (outer) => outer * Math.max(1, this.rounds(p2, address)));
    } else if (opcode === "Goto" && isBackwards && p2 > 1) {
      this.addRegion(p2, address, (outer) => outer * Math.max(1, this.roundsFrom(this.program[p2])));
    } else if (opcode === "Once" && !isBackwards) this.addRegion(address + 1, p2 - 1, () => 1);
    else if (opcode === "Gosub" && !isBackwards) {
      // A subroutine may return from several places, so it is taken to reach to the last of them.
      const last = this.program.findLastIndex((each) => each.opcode === "Return" && each.p1 === p1);
      this.addRegion(p2, Math.max(p2, last), (outer) => Math.max(outer, this.calls.get(p2) ?? 1));
    }
  }

  private rounds(start: number, end: number): number {
    const { opcode, p1: cursor } = this.program[end];
    const root = this.roots.get(cursor);
    const temporary = () => this.gathered.get(`table ${this.duplicates.get(cursor) ?? cursor}`) ?? this.busiest;
    if (opcode === "VNext") return this.sizes.virtualRows();
    return Math.min(this.limitOf(start, end), root === undefined ? temporary() : this.sizes.rowsOf(root));
  }

  /** A loop that skips no row ends at its `limit`, as in `select * from posts order by id desc limit 20`. */
  private limitOf(start: number, end: number): number {
    const counter = this.program[end - 1];
    const skipsNone = this.program.slice(start, end - 1).every(({ opcode }) => NEVER_JUMPS.test(opcode));
    if (counter.opcode !== "DecrJumpZero" || !skipsNone) return Number.POSITIVE_INFINITY;
    const setter = this.program.find(({ opcode, p2 }) => /^(Integer|Variable)$/.test(opcode) && p2 === counter.p1);
    const limit = setter?.opcode === "Variable" ? this.sizes.placeholder(setter.p1) : (setter?.p1 ?? null);
    return limit !== null && limit >= 0 ? limit : Number.POSITIVE_INFINITY;
  }

  /** The iterations of a loop that ends with a plain jump, judged by its first instruction. */
  private roundsFrom({ opcode, p1 }: Instruction): number {
    // The queue of a recursive query is rewound for every row, and nothing says when it will be empty.
    if (opcode === "Rewind") return Number.POSITIVE_INFINITY;
    const kind = opcode === "Yield" ? "coroutine" : opcode === "RowSetRead" ? "rowids" : "";
    return this.gathered.get(`${kind} ${p1}`) ?? this.busiest;
  }

  private gather(key: string, rows: number): void {
    this.gathered.set(key, (this.gathered.get(key) ?? 0) + rows);
  }

  /** Notes what an instruction that runs so many times does, and gives the rows that it visits by itself. */
  private visit(instruction: Instruction, times: number): number {
    const { opcode, p1, p2, p4 } = instruction;
    if (opensTree(instruction)) this.roots.set(p1, rootOpenedBy(instruction));
    else if (opcode === "OpenDup") this.duplicates.set(p1, p2);
    else if (ADDS_ROW.has(opcode)) this.gather(`table ${p1}`, times);
    else if (opcode === "Yield" && p2 === 0) this.gather(`coroutine ${p1}`, times);
    else if (opcode === "RowSetAdd") this.gather(`rowids ${p1}`, times);
    else if (opcode === "Gosub") this.calls.set(p2, Math.max(times, this.calls.get(p2) ?? 0));
    else if (opcode === "Program") return times * this.triggerRows;
    else if (opcode === "Clear") return (times * this.sizes.rowsOf(rootClearedBy(instruction))) / ROWS_A_PAGE;
    else if (opcode === "Count") return (times * this.sizes.rowsOf(this.roots.get(p1) ?? 0)) / ROWS_A_PAGE;
    else if (times > 1 && p4.startsWith("_quillo_")) return times * ROWS_A_CALL;
    else if (UNBOUNDED.has(opcode)) return Number.POSITIVE_INFINITY;
    return 0;
  }

  rowsVisited(): number {
    let open: { end: number; times: number }[] = [];
    let total = 1;
    for (const [address, instruction] of this.program.entries()) {
      open = open.filter(({ end }) => end >= address);
      for (const region of this.regions.get(address) ?? []) {
        const times = region.times(open.at(-1)?.times ?? 1);
        open.push({ end: region.end, times });
        this.busiest = Math.max(this.busiest, times);
      }
      total += this.visit(instruction, open.at(-1)?.times ?? 1);
    }
    return total + this.busiest - 1;
  }
}

export function rowsVisited({ programs }: Plan, sizes: Sizes): number {
  // `explain` lists triggers after what fires them, but does not say which fires which. So each is assumed to fire the
  // costliest.
  return programs.reduceRight((costliest, program) => {
    return Math.max(costliest, new ProgramCost(program, sizes, costliest).rowsVisited());
  }, 1);
}
