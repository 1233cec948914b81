import { hash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { crashAt, crashPoints } from "../support/crash.ts";
import { TestServer, textOf } from "../support/server.ts";
import { eventually } from "../support/services.ts";
import { binary, count, filesHolding, put, QUICK_SWEEPS, repositoriesOf, twinOf } from "./support.ts";

/** Each test has a process of its own killed on this one's data, and this one sweeps up. */
const server = await TestServer.start({ args: QUICK_SWEEPS });
afterAll(() => server.remove());

async function withSecret(secret) {
  const project = await server.project({
    "kept.bin": binary("kept"),
    "key.bin": binary(secret),
    "key.txt": secret,
  });
  await project.amendContract({ compactKeep: 1 });
  await count(project, 3);
  return project;
}

/** The sweeper is stopped meanwhile, so that it does not do the victim's work for it. */
async function killedAt(point, project, work) {
  await server.stop();
  const victim = await twinOf(server, { args: ["--grace-seconds", "1"], env: crashAt(point) });
  const sdk = connect({ url: victim.url, token: victim.adminToken, retrySeconds: 0 });
  await work(sdk.project(project.name)).catch(() => {});
  expect((await victim.running).signal).toBe("SIGKILL");
  victim.sandbox.remove();
  await server.start({ args: QUICK_SWEEPS });
}

async function expectWholeAndSwept(project, oldestSeq = 2) {
  await count(project, 1);
  for (let seq = oldestSeq; seq <= 5; seq++) expect(await textOf(project, "count.txt", seq)).toBe(`${seq}\n`);
  expect(await textOf(project, "kept.bin")).toBe("\0kept\0");
  await eventually(async () =>
    expect(await repositoriesOf(server, project)).toHaveLength((await project.state()).archive.epochs + 1),
  );
}

test.each(crashPoints("compact:"))(
  "a compaction killed at %s leaves the old epoch or the new",
  async (point) => {
    const project = await withSecret("harmless");
    await killedAt(point, project, (doomed) => doomed.compact());
    expect((await project.state()).epoch).toBe(point === "compact:switched" ? 2 : 1);
    await expectWholeAndSwept(project);
    await project.compact();
    await (await server.admin.clone(project)).git("fsck", "--strict");
  },
);

test.each(["compact:switched", ...crashPoints("collect:").filter((point) => point !== "collect:freed")])(
  "a purge killed at %s is finished by the next sweep",
  async (point) => {
    const secret = `secret-at-${point}`;
    const project = await withSecret(secret);
    await project.purge("key.txt");
    await killedAt(point, project, (doomed) => doomed.purge("key.bin"));
    await eventually(() => expect(filesHolding(server, secret)).toEqual([]));
    await expectWholeAndSwept(project);
    // The ledger has forgotten the file too.
    const batch = {
      operation: "download",
      objects: [{ oid: hash("sha256", binary(secret)), size: binary(secret).length }],
    };
    await eventually(async () => {
      const reply = await server.admin.http("POST", `${project.gitPath}/info/lfs/objects/batch`, batch);
      expect((await reply.json()).objects[0].error?.code).toBe(404);
    });
  },
);

test("freeing killed at collect:freed is finished by the next sweep", async () => {
  const project = await withSecret("outdated");
  await project.amendContract({ compactKeep: 0 });
  await put(project, { "key.bin": null, "key.txt": null, "count.txt": "5\n" });
  await project.compact();
  await killedAt("collect:freed", project, async (doomed) => {
    await doomed.amendContract({ archiveDays: 0 });
    for (;;) await doomed.compact();
  });
  await eventually(() => expect(filesHolding(server, "outdated")).toEqual([]));
  await expectWholeAndSwept(project, 5);
});

test.each(crashPoints("fork:"))(
  "a fork killed at %s is swept away, and its name stays free",
  async (point) => {
    const project = await withSecret("harmless");
    const folders = () => readdirSync(join(server.data, "repositories"));
    const before = folders();
    await killedAt(point, project, (doomed) => doomed.fork("unborn"));
    await eventually(() => expect(folders()).toEqual(before));
    expect((await project.fork("unborn")).seq).toBe(4);
  },
);
