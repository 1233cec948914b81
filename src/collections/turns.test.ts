import fc from "fast-check";
import { expect, test } from "vitest";
import { mapInTurns, sortInTurns } from "./turns.ts";

test("sorting in turns is sorting, and as stable", async () => {
  const byKey = (a, b) => a.key - b.key;
  for (const numRuns of [1, 2000, 2001, 9999]) {
    const items = fc.sample(fc.nat(500), { numRuns }).map((key, index) => ({ key, index }));
    expect(await sortInTurns(items, byKey)).toEqual(items.toSorted(byKey));
  }
});

test("mapping in turns keeps the order, and starts nothing after a failure", async () => {
  const items = Array.from({ length: 5000 }, (_, index) => index);
  expect(await mapInTurns(items, (n) => (n % 3 ? -n : Promise.resolve(-n)), 8)).toEqual(items.map((n) => -n));
  let started = 0;
  const failAt = async (n) => {
    started++;
    if (n === 10) throw new Error("Ten");
  };
  await expect(mapInTurns(items, failAt, 8)).rejects.toThrow("Ten");
  await new Promise((resolve) => setImmediate(resolve));
  expect(started).toBeLessThan(50);
});
