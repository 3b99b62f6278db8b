// The requests that arrive in one turn of the event loop run one after another, once all of them have been read.
// Their bodies are then usually complete. And no socket is read while they run, so they can share one snapshot of a
// database: it holds every write that any of their senders could know of.

/** Requests that wait for the next batch. */
let queued = 0;
/** Requests of the running batch that have not yet been started, and the one that is being started. */
let left = 0;
let hasSeveral = false;

let turns = 0;
let isCounting = false;

let endOpenSnapshot: (() => void) | null = null;
let allowsSnapshots = true;

const waitingCommits = new Set<() => void>();

/** Each request has a callback of its own, so that its settled promises go on before the next request starts. */
export function runInBatch(work: () => void): void {
  queued++;
  setImmediate(runQueued, work);
}

function runQueued(work: () => void): void {
  if (left === 0) {
    left = queued;
    queued = 0;
    hasSeveral = left > 1;
  }
  try {
    work();
  } finally {
    if (--left === 0) {
      endSnapshots();
      // Otherwise a request that now waits for a socket would be charged for the time of those that came after it.
      turns++;
    }
  }
}

/** A number that changes when the event loop turns, and when a batch ends. */
export function currentTurn(): number {
  if (!isCounting) {
    isCounting = true;
    setImmediate(() => {
      turns++;
      isCounting = false;
    });
  }
  return turns;
}

/** Whether a snapshot is safe and worth holding now. If so, `end` is called when it must be given up. */
export function holdSnapshot(end: () => void): boolean {
  if (left === 0 || !hasSeveral || !allowsSnapshots) return false;
  // With two snapshots of different ages, a request could see a write and then miss an earlier one.
  endSnapshots();
  endOpenSnapshot = end;
  return true;
}

/** Call it before anything that may write to a database. */
export function endSnapshots(): void {
  const end = endOpenSnapshot;
  endOpenSnapshot = null;
  end?.();
}

/** For a process that runs code which may write to a database, or hear of a write, without Quillo's knowing. */
export function forbidSnapshots(): void {
  allowsSnapshots = false;
  endSnapshots();
}

/** Calls `commit` once the requests that have already arrived have run, or sooner if `releaseLocks` is called. */
export function commitAfterBatch(commit: () => void): void {
  waitingCommits.add(commit);
  setImmediate(() => waitingCommits.delete(commit) && commit());
}

/** Call it during a long computation. Other processes would otherwise wait all that time to write to the database. */
export function releaseLocks(): void {
  endSnapshots();
  for (const commit of [...waitingCommits]) if (waitingCommits.delete(commit)) commit();
}
