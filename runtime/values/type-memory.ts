import { isList, itemsOf } from "./list.ts";
import type { Value } from "./value.ts";

type Test = (value: Value) => boolean;

/**
 * A value never changes, so a test that it has passed need not be run again. Without this, handing a tree or a long
 * list down through annotated functions would take quadratic time.
 */
export function rememberedTest(test: Test): Test {
  const passed = new WeakSet<object>();
  return (value) => {
    if (typeof value !== "object" || value === null) return test(value);
    if (passed.has(value)) return true;
    if (!test(value)) return false;
    passed.add(value);
    return true;
  };
}

const WORTH_REMEMBERING = 32;

export function listTest(itemTest: Test): Test {
  const test: Test = (value) => isList(value) && itemsOf(value).every(itemTest);
  const remembered = rememberedTest(test);
  return (value) => (isList(value) && value.length >= WORTH_REMEMBERING ? remembered(value) : test(value));
}
