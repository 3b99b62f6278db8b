import fc from "fast-check";
import { expect, test } from "vitest";
import { pack, unpack } from "../../runtime/hosts/sandbox/bridge.ts";

test("whatever is packed comes back, in text that holds no NUL", () => {
  const leaf = fc.oneof(
    fc.constantFrom(null, true, "\0", "mark", "bigint", "\ud800", Number.NaN, Number.NEGATIVE_INFINITY),
    fc.string({ unit: "binary" }),
    fc.integer(),
    fc.bigInt(),
    fc.uint8Array(),
  );
  const value = fc.array(
    fc.oneof(leaf, fc.array(leaf), fc.record({ a: leaf, b: fc.array(leaf) }, { noNullPrototype: true })),
  );
  const property = fc.property(value, (sent) => {
    expect(pack(sent)).not.toContain("\0");
    expect(unpack(pack(sent))).toEqual(sent);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
