import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { binary, filesHolding, put, QUICK_SWEEPS, twinOf, upload } from "../compaction/support.ts";
import { flagsOf } from "../support/cluster.ts";
import { crashAt, crashPoints } from "../support/crash.ts";
import { lacks } from "../support/needs.ts";
import { TestServer, textOf } from "../support/server.ts";
import { AWS_ENV, eventually, lacksMoto, Minio, Moto, Postgres } from "../support/services.ts";
import { sharedServer } from "../support/shared-server.ts";
import { failure, reviewed } from "./support.ts";

const server = sharedServer({ args: QUICK_SWEEPS });
const Q1 = "reports/q1.md";
const large = (path, words) => ({ path, base64: binary(words).toString("base64") });
const proposed = async (project, id, path) => Buffer.from(await project.readProposed(id, path)).toString();

test("a proposal outlives its base and the collector, and its files go once it is withdrawn", async () => {
  const { owner, agent, propose } = await reviewed(server, { "reports/old.bin": binary("base-bytes") });
  const id = await propose([{ path: Q1, text: "ONE\ntwo\nthree\n" }, large("reports/new.bin", "held-bytes")]);
  const dropped = await propose([
    large("reports/old.bin", "dropped-bytes"),
    { path: "n.md", text: "dropped-text" },
  ]);
  await put(owner, { [Q1]: "one\ntwo\nTHREE\n", "reports/old.bin": null });
  await owner.amendContract({ compactKeep: 0, archiveDays: 0 });
  await owner.compact();
  await eventually(async () => expect((await owner.state()).archive.epochs).toBe(0));
  await upload(server, owner, binary("never-named"));
  await eventually(() => expect(filesHolding(server, "never-named")).toEqual([]));

  expect((await owner.proposalDiff(dropped)).conflicts).toMatchObject([{ path: "reports/old.bin" }]);
  expect(filesHolding(server, "base-bytes")).not.toEqual([]);
  await agent.withdrawProposal(dropped);
  await owner.acceptProposal(id);
  await eventually(() =>
    expect(["dropped-", "base-bytes"].flatMap((words) => filesHolding(server, words))).toEqual([]),
  );
  expect([await textOf(owner, Q1), await textOf(owner, "reports/new.bin")]).toEqual([
    "ONE\ntwo\nTHREE\n",
    "\0held-bytes\0",
  ]);
  expect(await owner.proposalDiff(dropped)).toMatchObject({ files: [], proposal: { status: "withdrawn" } });
});

test("a purge reaches every revision, open or closed, and an erased project leaves nothing", async () => {
  const { owner, propose } = await reviewed(server, { "reports/pay/a.md": "wages-base\n" });
  const edit = (words) => ({ path: "reports/pay/a.md", text: `wages-base\n${words}\n` });
  const rest = { path: "reports/rest.md", text: "erased-later" };
  const mixed = await propose([edit("wages-first"), rest]);
  await propose([large("reports/pay/b.bin", "wages-large"), rest], { propose: true, revises: mixed });
  const [whole, rejected] = [await propose([edit("wages-whole")]), await propose([edit("wages-rejected")])];
  await owner.rejectProposal(rejected, { reason: "Not wages-rejected" });
  const other = await propose([rest]);
  await owner.rejectProposal(other, { reason: "erased-reason" });
  const only = await propose([{ path: "reports/only.md", text: "wages-only" }]);
  expect((await owner.previewPurge("reports/pay")).paths).toEqual(["reports/pay/a.md", "reports/pay/b.bin"]);

  for (const path of ["reports/pay", "reports/only.md"]) await owner.purge(path);
  expect(filesHolding(server, "wages-")).toEqual([]);
  for (const id of [whole, only]) expect(await owner.proposal(id)).toMatchObject({ status: "withdrawn" });
  expect(await owner.proposal(other)).toMatchObject({ reason: "erased-reason" });
  const told = (await owner.events()).events.filter(({ actor }) => actor.name === "cairn");
  expect(Object.fromEntries(told.map(({ subject, type }) => [subject, type]))).toEqual({
    [mixed]: "proposal.revised",
    [whole]: "proposal.withdrawn",
    [only]: "proposal.withdrawn",
  });
  expect((await owner.proposalDiff(mixed)).files).toMatchObject([{ path: rest.path }]);

  await owner.delete();
  await server.admin.sdk.undeleteProject(owner.name);
  expect(await proposed(owner, mixed, rest.path)).toBe(rest.text);
  await owner.delete({ now: true });
  expect(filesHolding(server, "erased-")).toEqual([]);
});

test.each([...crashPoints("propose:"), ...crashPoints("proposal:"), "accept:objects-durable"])(
  "a server that is killed at %s leaves one outcome, for the other to find",
  async (point) => {
    const { owner, agent, user } = await reviewed(server);
    const twin = await twinOf(server, { env: crashAt(point) });
    onTestFinished(() => twin.remove());
    const changeSet = { message: "Add", files: [{ path: Q1, append: "four\n" }] };
    const viaTwin = (who, path, body) =>
      twin
        .user(who.token)
        .http("POST", owner.route(path), body, { "idempotency-key": "k" })
        .catch(() => {});
    await viaTwin(user, "/changes", changeSet);
    const { proposal: id } = await failure(agent.commit(changeSet, { id: "k" }));
    await viaTwin(server.admin, `/proposals/${id}/accept`, {});
    expect((await twin.running).signal).toBe("SIGKILL");

    const hasLanded = (await owner.state()).seq === 2;
    expect(hasLanded).toBe(point === "proposal:landed");
    const outcome = await owner.rejectProposal(id, { reason: "No" }).catch((error) => error);
    expect(outcome).toMatchObject(hasLanded ? { code: "stale-base" } : { status: "rejected" });
    if (hasLanded) expect(await owner.acceptProposal(id)).toMatchObject({ seq: 2 });
    expect((await owner.proposals({ status: "all" })).proposals).toMatchObject([
      { status: hasLanded ? "accepted" : "rejected" },
    ]);
    expect(await textOf(owner, Q1)).toBe(`one\ntwo\nthree\n${hasLanded ? "four\n" : ""}`);
  },
);

describe.each([
  { name: "SQLite and a disk", isMissing: () => false, start: async () => async () => ({}) },
  {
    name: "PostgreSQL and S3",
    isMissing: () => lacks("postgres") || lacks("minio"),
    async start() {
      const [postgres, minio] = await started(new Postgres(), new Minio());
      return async () => ({ db: await postgres.newDatabase(), objects: await minio.newBucket() });
    },
  },
  {
    name: "a DynamoDB ledger",
    isMissing: lacksMoto,
    async start() {
      const [moto] = await started(new Moto());
      return async () => ({ ledger: moto.newTable() });
    },
  },
])("on $name", ({ isMissing, start }) => {
  test.skipIf(isMissing())("replicas accept once, and a fork and a backup hold what is open", async () => {
    const newStorage = await start();
    const options = { args: flagsOf(await newStorage()), env: AWS_ENV };
    const one = await TestServer.start(options);
    const two = await twinOf(one, options);
    onTestFinished(() => two.remove().then(() => one.remove()));
    const { owner, user, propose } = await reviewed(one);
    const landed = await propose([{ path: Q1, append: "four\n" }]);
    const accepts = [one, two, one, two].map(({ admin }) =>
      admin.sdk.project(owner.name).acceptProposal(landed),
    );
    expect((await Promise.all(accepts)).map(({ seq }) => seq)).toEqual([2, 2, 2, 2]);
    const files = [
      { path: Q1, append: "five\n" },
      large("reports/a.bin", "large"),
      large("reports/purged.bin", "gone"),
    ];
    const id = await propose(files, { base: 2 }, { id: "key" });
    await owner.purge("reports/purged.bin");
    await owner.fork("copy");
    await owner.fork("early", { at: 1 });
    expect((await one.admin.sdk.project("early").proposals({ status: "all" })).proposals).toEqual([]);

    const [backup, restored, args] = [
      join(one.sandbox.folder(), "backup"),
      new TestServer(),
      flagsOf(await newStorage()),
    ];
    const cairn = (...words) => one.admin.ok(words, { env: AWS_ENV });
    await cairn("backup", backup, "--data", one.data, ...options.args);
    await owner.delete({ now: true });
    await cairn("backup", "restore", backup, "--data", restored.data, ...args, "--keep-access");
    await restored.start({ args, env: AWS_ENV });
    onTestFinished(() => restored.remove());
    const retry = restored
      .user(user.token)
      .sdk.project(owner.name)
      .commit({ message: "Draft", base: 2, files }, { id: "key" });
    expect(await failure(retry)).toMatchObject({ proposal: id });
    for (const project of [one.admin.sdk.project("copy"), restored.admin.sdk.project(owner.name)]) {
      expect((await project.proposals({ status: "all" })).proposals).toMatchObject([
        { id, status: "open" },
        { id: landed, seq: 2 },
      ]);
      expect((await project.log()).changes[0]).toMatchObject({
        proposal: landed,
        acceptedBy: { kind: "person" },
      });
      expect((await project.acceptProposal(id)).paths).toEqual(["reports/a.bin", Q1]);
      expect([await textOf(project, Q1), await textOf(project, "reports/a.bin")]).toEqual([
        "one\ntwo\nthree\nfour\nfive\n",
        "\0large\0",
      ]);
    }
  });
});

async function started(...services) {
  await Promise.all(services.map((service) => service.start()));
  onTestFinished(() => Promise.all(services.map((service) => service.remove())));
  return services;
}
