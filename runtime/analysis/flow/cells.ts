/** A set that only grows, and tells its listeners of each member once. */
export interface Cell<Fact> {
  readonly facts: Set<Fact>;
  readonly listeners: ((fact: Fact) => void)[];
}

/** Runs work from a queue, so that a chain of ten thousand helpers needs no deeper a stack than one. */
export class Solver {
  private readonly tasks: (() => void)[] = [];
  private readonly cells = new Map<object, Map<string, Cell<never>>>();

  /**
   * Gives the cell for a subject and a question, creating it if needed. For a new cell, `fill` is queued to run later.
   */
  cell<Fact>(subject: object, question: string, fill?: (cell: Cell<Fact>) => void): Cell<Fact> {
    const cells = this.cells.get(subject) ?? new Map();
    const known = cells.get(question);
    if (known) return known;
    const cell: Cell<Fact> = { facts: new Set(), listeners: [] };
    this.cells.set(subject, cells.set(question, cell));
    if (fill) this.tasks.push(() => fill(cell));
    return cell;
  }

  add<Fact>(cell: Cell<Fact>, fact: Fact): void {
    if (cell.facts.has(fact)) return;
    cell.facts.add(fact);
    for (const listener of cell.listeners) this.tasks.push(() => listener(fact));
  }

  listen<Fact>(cell: Cell<Fact>, listener: (fact: Fact) => void): void {
    cell.listeners.push(listener);
    for (const fact of cell.facts) this.tasks.push(() => listener(fact));
  }

  run(): void {
    while (this.tasks.length > 0) for (const task of this.tasks.splice(0)) task();
  }
}
