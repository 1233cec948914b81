import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { ForgedPack } from "./packs.ts";
import { batch, commit, expectSound, pointerTo, push, rawPush, seqOf, upload } from "./support.ts";

const server = sharedServer();

async function withHistory(count) {
  const project = await server.project();
  for (let n = 1; n <= count; n++) await commit(project, [{ path: "d/a.md", text: `${n}`, overwrite: true }]);
  return project;
}

describe.each([0, 2])("protocol %i", (version) => {
  const cloneOf = (project, ...flags) =>
    server.admin.clone(project, "--config", `protocol.version=${version}`, ...flags);
  const depthOf = async (clone) => Number(await clone.git("rev-list", "--count", "HEAD"));

  test("an empty project is cloned and begun", async () => {
    const project = await server.project();
    const clone = await cloneOf(project);
    await clone.commit({ "a.md": "a" });
    expect((await push(clone)).ok).toBe(true);
    await expectSound(server, project);
  });

  test("a shallow clone deepens, pulls and pushes", async () => {
    const project = await withHistory(6);
    const clone = await cloneOf(project, "--depth=1");
    expect(await depthOf(clone)).toBe(1);
    await clone.git("fetch", "--deepen=2");
    expect(await depthOf(clone)).toBe(3);
    await clone.commit({ "b.md": "b" });
    await commit(project, [{ path: "c.md", text: "c" }]);
    expect((await push(clone)).ok).toBe(false);
    await clone.git("pull", "--rebase");
    expect((await push(clone)).ok).toBe(true);
    await clone.git("fetch", "--unshallow");
    expect(await depthOf(clone)).toBe(8);
    expect(await depthOf(await cloneOf(project, "--shallow-since=2001-01-01"))).toBe(8);
  });

  test.each(["blob:none", "tree:0"])(
    "a clone with the filter %s fetches old files when asked",
    async (filter) => {
      const clone = await cloneOf(await withHistory(3), `--filter=${filter}`);
      expect(await clone.git("rev-list", "--objects", "--missing=print", "HEAD")).toContain("?");
      expect(await clone.git("show", "HEAD~2:d/a.md")).toBe("1");
    },
  );

  test("a clone that is far ahead and behind negotiates over several gzipped requests", async () => {
    const project = await withHistory(1);
    const clone = await cloneOf(project);
    await clone.run("sh", "-c", "for n in $(seq 60); do git commit -q --allow-empty -m $n; done");
    const { commit: head } = await commit(project, [{ path: "b.md", text: "b" }]);
    await clone.git("fetch");
    expect(await clone.git("rev-parse", "origin/main")).toBe(head);
  });
});

test("a push keeps its commit ids, and records the token's actor whoever it claims to be", async () => {
  const project = await withHistory(1);
  const clone = await (await server.agent(project, "bot")).clone(project);
  await clone.commit({ "b.md": "b" }, "First");
  await clone.git("mv", "d", "e");
  await clone.commit({}, "Second");
  expect((await push(clone)).ok).toBe(true);
  expect((await project.changes({ since: 1 })).changes).toMatchObject([
    { message: "First", actor: { name: "bot" }, paths: ["b.md"] },
    { commit: await clone.git("rev-parse", "HEAD"), paths: ["d/a.md", "e/a.md"] },
  ]);
  await commit(project, [{ path: "e/a.md", append: "!" }]);
  expect(await textOf(project, "e/a.md")).toBe("1\n!");
});

test("a push that is sent again gets the first answer, and another from its base is stale", async () => {
  const project = await withHistory(1);
  const { commit: base } = await project.state();
  const send = (message) => {
    const pack = new ForgedPack();
    return rawPush(server.admin, project, pack.commit(pack.tree([]), base, message), pack.bytes(), base);
  };
  expect(await Promise.all([send("Once"), send("Once")])).toMatchObject([{ ok: true }, { ok: true }]);
  await commit(project, [{ path: "b.md", text: "b" }]);
  expect(await send("Once")).toMatchObject({ ok: true });
  expect(await send("Other")).toMatchObject({ code: "stale-base", head: { seq: 3 } });
  expect(await seqOf(project)).toBe(3);
});

test("a large push lands, and a large refusal is heard", async () => {
  const project = await withHistory(1);
  const clone = await server.admin.clone(project);
  const large = () => randomBytes(2_000_000).toString("base64");
  await clone.commit({ "a.txt": large() });
  expect((await push(clone)).ok).toBe(true);
  await clone.commit({ "b.txt": large() });
  expect(await push(clone, "HEAD:refs/heads/side")).toMatchObject({
    code: "contract",
    stderr: expect.stringContaining("HEAD:main"),
  });
  await expectSound(server, project);
});

test("history stays one line: no force, merge, tag or deletion", async () => {
  const project = await withHistory(2);
  const clone = await server.admin.clone(project);
  await clone.git("checkout", "-b", "side", "HEAD~");
  await clone.commit({ "b.md": "b" });
  await clone.git("tag", "v1");
  const answers = [
    await push(clone, "+side:main"),
    await push(clone, "+HEAD~:main"),
    await push(clone, "v1"),
  ];
  await clone.git("merge", "main", "-m", "Merge");
  answers.push(await push(clone));
  for (const { code, violations } of answers)
    expect([code, violations?.[0].rule]).toEqual(["contract", "history"]);
  expect((await push(clone, ":main")).ok).toBe(false);
  expect(await seqOf(project)).toBe(2);
});

test("an upload must have its announced bytes, and a link does only its own job", async () => {
  const project = await server.project();
  const [good, bad, huge] = await batch(server.admin, project, "upload", [
    pointerTo("right"),
    { oid: "../x", size: 1 },
    { ...pointerTo("x"), size: 6e9 },
  ]);
  expect([bad.error.code, huge.error.code]).toEqual([422, 422]);
  const { href } = good.actions.upload;
  for (const body of ["wrong", "righ", "right and more"])
    expect((await fetch(href, { method: "PUT", body })).status).toBe(400);
  expect((await fetch(href.replace("size=5", "size=6"), { method: "PUT", body: "right!" })).status).toBe(403);
  await upload(server.admin, project, "right");
  expect((await fetch(href)).status).toBe(403);
  expect(await batch(server.admin, project, "upload", [pointerTo("right")])).toEqual([pointerTo("right")]);
});

test.each([
  ["bytes=2-4", 206, "234"],
  ["bytes=7-", 206, "789"],
  ["bytes=-2", 206, "89"],
  ["bytes=8-99", 206, "89"],
  ["bytes=10-", 416, ""],
  ["bytes=0-1,3-4", 200, "0123456789"],
])("Range: %s", async (range, status, text) => {
  const project = await server.project({ "a.png": "0123456789", "a.txt": "0123456789" });
  const [{ actions }] = await batch(server.admin, project, "download", [pointerTo("0123456789")]);
  const replies = [
    await fetch(actions.download.href, { headers: { range } }),
    await server.admin.http("GET", project.route("/files/a.png"), undefined, { range }),
    await server.admin.http("GET", project.route("/files/a.txt"), undefined, { range }),
  ];
  for (const reply of replies) expect([reply.status, await reply.text()]).toEqual([status, text]);
});
