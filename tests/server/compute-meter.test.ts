import { expect, test } from "vitest";
import { ComputeMeter, noteUnmeteredWork } from "../../runtime/context/context.ts";
import type { Host } from "../../runtime/context/host.ts";

test("a request that waits and goes on within one turn is not charged for the work in between", () => {
  let now = 0;
  const host = { monotonic: () => now, turn: () => 1 } as Host;
  const [waiting, busy] = [new ComputeMeter(200), new ComputeMeter(200)];
  const usedAt = (time: number, meter: ComputeMeter) => {
    now = time;
    return meter.usedMs(host);
  };
  expect([usedAt(0, waiting), usedAt(5, waiting)]).toEqual([0, 5]);
  expect([usedAt(6, busy), usedAt(306, busy)]).toEqual([0, 300]);
  expect(usedAt(308, waiting)).toBe(7);
  noteUnmeteredWork(900);
  expect(usedAt(901, waiting)).toBe(8);
});
