import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Cluster } from "../support/cluster.ts";
import { makePdf } from "../support/documents.ts";
import { Meddler } from "../support/meddler.ts";
import { lacks } from "../support/needs.ts";
import { textOf } from "../support/server.ts";
import { AWS_ENV, eventually, Minio, Postgres } from "../support/services.ts";

describe.skipIf(lacks("postgres") || lacks("minio"))("replicas behind a proxy, on PostgreSQL and S3", () => {
  let postgres: Postgres;
  let minio: Minio;
  let cluster: Cluster;
  let replicas = [];
  const append = (project, line) =>
    project.commit({ message: line, files: [{ path: "log.md", append: `${line}\n` }] });
  const accepted = (node) => node.metric("cairn_acceptance_seconds_count", 'outcome="accepted"');

  /** The replica that takes this project's changes. */
  async function usualReplica(project) {
    const before = await Promise.all(replicas.map(accepted));
    for (const line of ["a", "b", "c"]) await append(project, line);
    const gains = (await Promise.all(replicas.map(accepted))).map((count, index) => count - before[index]);
    expect(gains.toSorted()).toEqual([0, 3]);
    return replicas[gains.indexOf(3)];
  }

  beforeAll(async () => {
    [postgres, minio] = await Promise.all([new Postgres().start(), new Minio().start()]);
    cluster = await Cluster.start(await postgres.newDatabase());
    replicas = await cluster.addCell("main", 2, { objects: await minio.newBucket() });
  });
  afterAll(async () => {
    await cluster?.remove();
    await Promise.all([postgres?.remove(), minio?.remove()]);
  });

  test("agents share documents, and large files bypass the replicas", async () => {
    const project = await cluster.front.project({ "notes.md": "One\n" });
    const [writer, reader] = await Promise.all(
      ["writer", "reader"].map((name) => cluster.front.checkout(project, name)),
    );
    const video = randomBytes(6_000_000);
    await writer.save({
      "video.bin": video,
      "report.pdf": makePdf(["Revenue was 5,120"]),
      "long.md": "line\n".repeat(1_000_000),
    });

    await reader.ok("sync", "--wait-text");
    await reader.ok("download", "video.bin");
    expect(reader.bytes("video.bin").equals(video)).toBe(true);
    expect(reader.read("long.md")).toHaveLength(5_000_000);
    expect(reader.read("_parsed/report.pdf.txt")).toContain("5,120");
    expect((await reader.ok("grep", "5,120")).matches).toMatchObject([{ path: "report.pdf", page: 1 }]);
    for (const node of replicas) expect(await node.metric("cairn_requests_total", " /objects/")).toBe(0);
  });

  test("stock Git clones and pushes through the proxy", async () => {
    const project = await cluster.front.project({ "notes.md": "One\n" });
    const clone = await cluster.front.admin.clone(project);
    await clone.commit({ "notes.md": "Two\n" });
    await clone.git("push");
    expect(await textOf(project, "notes.md")).toBe("Two\n");
  });

  test("history, search, compaction, forks and purges work through the proxy", async () => {
    const project = await cluster.front.project({ "key.bin": "\0secret", "notes.md": "Revenue grew\n" });
    await project.amendContract({ compactKeep: 1 });
    for (const line of ["a", "b", "c"]) await append(project, line);
    expect(await project.compact()).toMatchObject({ epoch: 2, seq: 4 });
    const desk = await cluster.front.admin.checkout(project);
    expect((await desk.ok("log", "log.md")).changes.map(({ seq }) => seq)).toEqual([4, 3, 2]);
    expect((await desk.run(process.execPath, cluster.front.cli, "diff", "2..3")).stdout).toContain("+b");
    await desk.ok("blame", "log.md");
    await desk.ok("undo", "4");
    expect(await textOf(project, "log.md")).toBe("a\nb\n");
    expect((await desk.ok("grep", "Revenue")).matches).toMatchObject([{ path: "notes.md" }]);
    expect(JSON.stringify(await desk.ok("find", "revenue"))).toContain("notes.md");

    await project.fork("forked", { at: 3 });
    expect(await project.purge("key.bin")).toMatchObject({ forks: ["forked"] });
    await expect(project.read("key.bin", { at: 1 })).rejects.toMatchObject({ code: "not-found" });
    expect(await textOf(cluster.front.admin.sdk.project("forked"), "key.bin")).toBe("\0secret");
    const { repos, objects } = replicas[0].settings;
    const storage = ["--db", cluster.db, "--repos", repos, "--objects", objects];
    expect(await cluster.front.admin.json(["verify", ...storage], { env: AWS_ENV })).toMatchObject({
      faults: [],
    });
  });

  test("a push that arrives twice lands once, and is acknowledged twice", async () => {
    const project = await cluster.front.project({ "notes.md": "One\n" });
    const line = await Meddler.before(cluster.front.url);
    onTestFinished(() => line.close());
    const clone = await cluster.front.user(cluster.front.adminToken, line.endpoint).clone(project);
    await clone.commit({ "notes.md": "Two\n" });
    line.meddle = async ({ request, pass }) =>
      void (request.method === "POST" && (await (await pass()).text()));
    await clone.git("push");
    expect((await project.state()).seq).toBe(2);
  });

  test.each(["SIGKILL", "SIGSTOP", "SIGTERM"])(
    "a plain HTTP client sees only delay when its replica gets %s",
    async (signal) => {
      const project = await cluster.front.project();
      const usual = await usualReplica(project);
      usual.signal(signal);
      const change = { message: "Later", files: [{ path: "log.md", append: "d\n" }] };
      const reply = await cluster.front.admin.http(
        "POST",
        `/api/v1/projects/${project.name}/changes`,
        change,
      );
      expect(await reply.json()).toMatchObject({ seq: 4 });

      // A frozen replica wakes up with that request still to serve.
      await (signal === "SIGSTOP" ? usual.signal("SIGCONT") : usual.running.then(() => usual.start()));
      await eventually(() => usualReplica(project));
      expect((await textOf(project, "log.md")).match(/d/g)).toHaveLength(1);
    },
  );

  test("writers carry on across a crash of the database", async () => {
    const project = await cluster.front.project();
    await append(project, "before");
    await postgres.stop();
    expect((await fetch(`${replicas[0].url}/readyz`)).status).toBe(503);
    const during = append(project, "during");
    await postgres.start();
    await during;
    expect(await textOf(project, "log.md")).toBe("before\nduring\n");
  });

  test("a replica takes neither a token nor a client's credential", async () => {
    const project = await cluster.front.project();
    const address = `${replicas[0].url}/api/v1/projects/${project.name}/changes`;
    const { credential } = await project.credential();
    expect(
      (await fetch(address, { headers: { authorization: `Bearer ${cluster.front.adminToken}` } })).status,
    ).toBe(403);
    expect((await fetch(address, { headers: { "cairn-credential": credential } })).status).toBe(401);
    const order = await fetch(`${replicas[0].url}/cell/projects`, {
      method: "DELETE",
      headers: { "cairn-credential": credential },
    });
    expect(order.status).toBe(401);
  });

  test("two owners who leave at once leave one behind", async () => {
    for (let round = 0; round < 5; round++) {
      const project = await cluster.front.project();
      await project.addMember("second", "owner");
      await Promise.allSettled((await project.members()).map(({ name }) => project.removeMember(name)));
      expect(await project.members()).toHaveLength(1);
    }
  });

  test.each(["repos", "objects"])(
    "a replica that is not given its cell's --%s does not start",
    async (option) => {
      await expect(cluster.addNode({ ...replicas[0].settings, [option]: undefined })).rejects.toThrow(
        `--${option} is not where the cell main keeps its data`,
      );
    },
  );

  test("a proxy alone hands control requests on, and ends a live feed whose token is revoked elsewhere", async () => {
    const proxy = await cluster.addNode({ role: "proxy" });
    const project = await cluster.front
      .user(cluster.front.adminToken, proxy.url)
      .sdk.createProject("by-proxy");
    const agent = await cluster.front.agent(project, "watcher");
    const follow = () =>
      cluster.front
        .user(agent.token, proxy.url)
        .http("GET", "/api/v1/projects/by-proxy/changes", undefined, { accept: "text/event-stream" });
    const feed = await follow();
    expect(feed.status).toBe(200);
    await cluster.front.admin.sdk.revokeToken(agent.tokenId);
    // Whichever notices first, the replica ends the reply or the proxy cuts it.
    await feed.text().catch(() => {});
    await eventually(async () => expect((await follow()).status).toBe(401));
  });

  test("new projects go to the cell with room, and one cell's failure leaves the other working", async () => {
    const inMain = await cluster.front.project({ "a.md": "main\n" });
    const [other] = await cluster.addCell("other", 1, { "cell-capacity": 1_000_000 });
    await eventually(async () => {
      await cluster.front.project({ "a.md": "other\n" });
      expect(await accepted(other)).toBe(1);
    });
    await other.stop("SIGKILL");
    await append(inMain, "still");
    expect(await textOf(await cluster.front.project({ "a.md": "main again\n" }), "a.md")).toBe(
      "main again\n",
    );
  });
});
