import { getHeapStatistics } from "node:v8";

/** Rows are held twice, as text and as values, and parsed JSON is several times the size of its text. */
const HEAP_PER_BYTE = 4;
const HEAP_PER_ROW = 128;
const HEAP_PER_CELL = 40;

/** Node cannot make a string of a longer cell, and pg would throw where nothing can catch it. */
const MOST_BYTES = 500 * 1024 * 1024;

const BUDGET = Math.min(getHeapStatistics().heap_size_limit / 4, MOST_BYTES * HEAP_PER_BYTE);

/** A result this small is never refused, even if others have filled the budget. */
const SMALL = BUDGET / 256;

let spentByAll = 0;

/** What one result that is still arriving will take of the heap. All such results share a quarter of it. */
export class ResultBudget {
  private spent = 0;

  addBytes(count: number): void {
    this.spend(count * HEAP_PER_BYTE);
  }

  addRow(cells: number): void {
    this.spend(HEAP_PER_ROW + cells * HEAP_PER_CELL);
  }

  get isExceeded(): boolean {
    return spentByAll > BUDGET && this.spent > SMALL;
  }

  release(): void {
    this.spend(-this.spent);
  }

  private spend(amount: number): void {
    this.spent += amount;
    spentByAll += amount;
  }
}
