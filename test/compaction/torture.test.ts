import { expect, onTestFinished, test } from "vitest";
import { eagerSweeps, KEEPING_ACTORS } from "../../torture/actors/keeping.ts";
import { oneDataFolder } from "../../torture/deployment.ts";
import { torture, usualActors } from "../../torture/torture.ts";

test("compaction and collection lose nothing among writers, clones, uploads and kills", {
  timeout: 300_000,
}, async () => {
  const deployment = await oneDataFolder(2, { args: eagerSweeps() });
  onTestFinished(() => deployment.remove());
  const actors = { ...usualActors(8), ...KEEPING_ACTORS };
  const { faults, counts } = await torture(deployment, { seed: 1, changes: 300, kills: 2, actors });
  expect(faults).toEqual([]);
  expect(counts["server errors"]).toBeUndefined();
  expect(counts.compactions).toBeGreaterThan(1);
});
