import type { SqliteCell } from "../../../context/host-database.ts";

// What a statement may do, read from the program that SQLite compiles it to (https://www.sqlite.org/opcode.html).
// Unlike `explain query plan`, that shows the work of views, triggers and foreign keys too.

export interface Instruction {
  readonly opcode: string;
  readonly p1: number;
  readonly p2: number;
  readonly p3: number;
  readonly p4: string;
}

/** A table or an index, by its first page. Those of a temporary or attached database are all `ELSEWHERE`. */
export type Root = number;
export const ELSEWHERE: Root = -1;

export interface Plan {
  /** The statement's own program, and then those of its triggers and foreign keys. An address is an index. */
  readonly programs: readonly (readonly Instruction[])[];
  readonly read: ReadonlySet<Root>;
  readonly written: ReadonlySet<Root>;
  /** Whether it calls a function that reads the clock, or one that draws random numbers. */
  readonly readsClock: boolean;
  readonly draws: boolean;
}

const CLOCK_FUNCTIONS = /^(current_\w+|date|time|datetime|julianday|unixepoch|strftime)\(/;

export const opensTree = ({ opcode }: Instruction): boolean =>
  opcode === "OpenRead" || opcode === "OpenWrite" || opcode === "ReopenIdx";

export const rootOpenedBy = ({ p2, p3 }: Instruction): Root => (p3 === 0 ? p2 : ELSEWHERE);
export const rootClearedBy = ({ p1, p2 }: Instruction): Root => (p2 === 0 ? p1 : ELSEWHERE);

/** Takes the rows of `explain`. */
export function readPlan(rows: readonly SqliteCell[][]): Plan {
  const programs: Instruction[][] = [];
  for (const [address, opcode, p1, p2, p3, p4] of rows) {
    if (address === 0n) programs.push([]);
    programs.at(-1)?.push({ opcode: `${opcode}`, p1: Number(p1), p2: Number(p2), p3: Number(p3), p4: `${p4}` });
  }
  const read = new Set<Root>();
  const written = new Set<Root>();
  const functions: string[] = [];
  for (const instruction of programs.flat()) {
    const { opcode, p4 } = instruction;
    if (opensTree(instruction)) (opcode === "OpenWrite" ? written : read).add(rootOpenedBy(instruction));
    else if (opcode === "Clear") written.add(rootClearedBy(instruction));
    else if (opcode === "VOpen") read.add(ELSEWHERE);
    else if (opcode === "VUpdate") written.add(ELSEWHERE);
    else if (opcode === "Function") functions.push(p4);
  }
  const readsClock = functions.some((name) => CLOCK_FUNCTIONS.test(name));
  return { programs, read, written, readsClock, draws: functions.some((name) => name.startsWith("random")) };
}
