import { expect, onTestFinished, test } from "vitest";
import { eagerSweeps, KEEPING_ACTORS } from "../../torture/actors/keeping.ts";
import { saboteur } from "../../torture/actors/saboteur.ts";
import { behindProxy, LEDGERS } from "../../torture/cluster.ts";
import { torture, usualActors } from "../../torture/torture.ts";
import { lacks } from "../support/needs.ts";
import { lacksMoto } from "../support/services.ts";

for (const ledger of LEDGERS) {
  const skip = lacks("postgres") || lacks("minio") || (ledger === "dynamodb" && lacksMoto());
  test(`three replicas on ${ledger} lose nothing to outages`, { skip, timeout: 400_000 }, async () => {
    const deployment = await behindProxy(3, { ledger, args: eagerSweeps() });
    onTestFinished(() => deployment.remove());
    const actors = { ...usualActors(6), saboteur, uploader: KEEPING_ACTORS.uploader0 };
    const { faults, counts, reads } = await torture(deployment, { seed: 1, changes: 60, kills: 0, actors });
    expect(faults).toEqual([]);
    expect(counts["server errors"]).toBeUndefined();
    expect(Object.keys(counts)).toEqual(expect.arrayContaining(Object.keys(deployment.outages)));
    expect(reads).toBeGreaterThan(0);
  });
}
