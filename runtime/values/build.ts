// Builds a value of a declared type from outside data, as `Box(v)` does: all the way in, with defaults filled,
// undeclared fields dropped, decs converted and constraints checked.

import { type Constraint, isBlank, readConstraint, unmet } from "./constraints.ts";
import { isError, isTruthy, refuseFault } from "./errors.ts";
import { isList, itemsOf } from "./list.ts";
import { entryOf, isMap, keysOf, mapFrom } from "./map.ts";
import { isInt, isNum, toNumber } from "./numbers.ts";
import { textOf } from "./print.ts";
import { accepts, asDec, type Field, isOptional, Mismatch, type Type, wrongKind } from "./types.ts";
import type { Caller, Eventually, Fn, Value, ValueMap } from "./value.ts";
import { holdsNothing } from "./verdicts.ts";

export interface BuildOptions {
  /** An undeclared field is a mismatch, and so is a number too long to be sure of as a dec. */
  readonly isClosed?: boolean;
  /** The value is on its way out. What was stored before a constraint was written must still be readable. */
  readonly skipsConstraints?: boolean;
  /** Go on after a mismatch, and list the rest as its `others`. */
  readonly findsAll?: boolean;
}

export const build = (
  ctx: Caller,
  type: Type,
  value: Value,
  options: BuildOptions = {},
): Eventually<Value | Mismatch> => new Builder(ctx, options).run(type, value);

const TOO_MANY_DIGITS = "has more digits than a JSON number keeps: send it as text";

/** The most mismatches that are reported for one record or list. */
const MAX_MISMATCHES = 100;

/** A float keeps any 15 digits as they were written. */
function mayBeRounded(value: Value): boolean {
  return isNum(value) && !isInt(value) && Number(toNumber(value).toPrecision(15)) !== toNumber(value);
}

function joined(first: Mismatch | null, next: Mismatch): Mismatch {
  first?.others.push(next, ...next.others.splice(0));
  return first ?? next;
}

/** A constraint's `test`. It may wait, so it runs after the walk. */
interface Test {
  readonly test: Fn;
  readonly value: Value;
  /** What to report if it says no. */
  readonly mismatch: Mismatch;
}

/** A default or a constraint that waits interrupts the walk, which starts over with those that were made so far. */
class Builder {
  private readonly made: Value[] = [];
  private used = 0;
  private tests: Test[] = [];

  constructor(
    private readonly ctx: Caller,
    private readonly options: BuildOptions,
  ) {}

  run(type: Type, value: Value): Eventually<Value | Mismatch> {
    this.used = 0;
    this.tests = [];
    try {
      return this.runTests(this.build(type, value), 0);
    } catch (thrown) {
      if (!(thrown instanceof Promise)) throw thrown;
      return thrown.then((made) => {
        this.made.push(made);
        return this.run(type, value);
      });
    }
  }

  private runTests(built: Value | Mismatch, from: number): Eventually<Value | Mismatch> {
    let outcome = built;
    for (let index = from; index < this.tests.length && !this.isDone(outcome); index++) {
      const { test, value, mismatch } = this.tests[index];
      const [before, verdict] = [outcome, test(this.ctx, value)];
      if (verdict instanceof Promise)
        return verdict.then((late) => this.runTests(judged(before, late, mismatch), index + 1));
      outcome = judged(before, verdict, mismatch);
    }
    return outcome;
  }

  private isDone(outcome: Value | Mismatch): boolean {
    return outcome instanceof Mismatch && (!this.options.findsAll || outcome.others.length >= MAX_MISMATCHES);
  }

  private evaluated(make: Fn): Value {
    if (this.used === this.made.length) {
      const made = make(this.ctx);
      if (made instanceof Promise) throw made;
      this.made.push(made);
    }
    return this.made[this.used++];
  }

  private build(type: Type, value: Value): Value | Mismatch {
    if (type.kind === "named" && type.definition) return this.build(type.definition, value);
    if (type.kind === "shape" && isMap(value)) return this.record(type.fields, value);
    if (type.kind === "list" && type.item && isList(value)) return this.list(type.item, itemsOf(value));
    if (type.kind === "union") return this.union(type, value);
    if (type.kind === "dec" && this.options.isClosed && mayBeRounded(value)) return new Mismatch(TOO_MANY_DIGITS);
    if (type.kind === "dec") return asDec(value) ?? wrongKind(type, value);
    return accepts(type, value) ? value : wrongKind(type, value);
  }

  private union(type: Type & { kind: "union" }, value: Value): Value | Mismatch {
    // `dec | int` leaves an int an int: converting is the last resort.
    if (!isMap(value) && !isList(value) && accepts(type, value)) return value;
    let inner: Mismatch | null = null;
    const { length } = this.tests;
    for (const option of type.options) {
      const built = this.build(option, value);
      if (!(built instanceof Mismatch)) return built;
      this.tests.length = length;
      if (built.path !== "" || built.problem === TOO_MANY_DIGITS) inner ??= built;
    }
    return inner ?? wrongKind(type, value);
  }

  /** Places what was found in a part, from the test at `firstTest` on, under that part's name or position. */
  private under(step: string | number, built: Value | Mismatch, firstTest: number): void {
    if (built instanceof Mismatch) built.under(step);
    for (let index = firstTest; index < this.tests.length; index++) this.tests[index].mismatch.under(step);
  }

  private list(itemType: Type, items: readonly Value[]): Value | Mismatch {
    const built: Value[] = [];
    let mismatch: Mismatch | null = null;
    for (let index = 0; index < items.length && !this.isDone(mismatch); index++) {
      const firstTest = this.tests.length;
      const one = this.build(itemType, items[index]);
      this.under(index, one, firstTest);
      if (one instanceof Mismatch) mismatch = joined(mismatch, one);
      else built.push(one);
    }
    return mismatch ?? built;
  }

  private record(fields: readonly Field[], map: ValueMap): Value | Mismatch {
    const entries: [string, Value][] = [];
    let mismatch: Mismatch | null = null;
    for (const field of fields) {
      const firstTest = this.tests.length;
      const built = this.field(field, entryOf(map, field.name) ?? null);
      if (built === undefined) continue;
      this.under(field.name, built, firstTest);
      if (built instanceof Mismatch) mismatch = joined(mismatch, built);
      else entries.push([field.name, built]);
      if (this.isDone(mismatch)) break;
    }
    if (mismatch) return mismatch;
    const extra = this.options.isClosed
      ? keysOf(map).find((key) => !fields.some(({ name }) => name === key))
      : undefined;
    return extra === undefined ? mapFrom(entries) : new Mismatch("is not a known field").under(extra);
  }

  /** Undefined for a field that is left out. A default must meet the limits too, since an unticked box sends nothing. */
  private field({ type, makeDefault, constraints }: Field, sent: Value): Value | Mismatch | undefined {
    const given = sent === null && makeDefault ? this.evaluated(makeDefault) : sent;
    if (given === null && makeDefault) return this.build(type, given);
    if (given === null && isOptional(type)) return undefined;
    const built = given === null ? new Mismatch("is missing") : this.build(type, given);
    if (!constraints || this.options.skipsConstraints) return built;
    const read = constraints.map((one) => (typeof one === "function" ? readConstraint(this.evaluated(one)) : one));
    if (given === null)
      return refusal(
        read.find(({ not_blank }) => not_blank),
        "is missing",
      );
    if (built instanceof Mismatch) return built;
    // A form sends an optional text that was left alone as "".
    if (typeof built === "string" && isBlank(built) && isOptional(type) && !read.some(({ not_blank }) => not_blank))
      return built;
    for (const constraint of read) {
      const problem = unmet(constraint, built);
      if (problem !== null) return refusal(constraint, problem);
    }
    for (const constraint of read) {
      if (constraint.test)
        this.tests.push({ test: constraint.test, value: built, mismatch: refusal(constraint, "is not valid") });
    }
    return built;
  }
}

const refusal = (constraint: Constraint | undefined, problem: string) =>
  constraint?.message === undefined ? new Mismatch(problem) : new Mismatch(constraint.message, true);

/** The outcome after a test's verdict. A test may give its own message, as `err("That name is taken")`. */
function judged(outcome: Value | Mismatch, verdict: Value, mismatch: Mismatch): Value | Mismatch {
  refuseFault(verdict);
  if (isError(verdict) && verdict.origin === "program") mismatch.say(textOf(verdict.payload));
  // A query that found nothing gives an empty list, or a row such as `{ count: 0 }`. A blank that was trimmed gives "".
  const passes = isTruthy(verdict) && verdict !== "" && !((isList(verdict) || isMap(verdict)) && holdsNothing(verdict));
  return passes ? outcome : joined(outcome instanceof Mismatch ? outcome : null, mismatch);
}
