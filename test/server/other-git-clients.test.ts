import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { section } from "../../src/git/pkt-line.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();

test("a push in gzip, as JGit sends a small one, is accepted whole or not at all", async () => {
  const project = await server.project({ "a.md": "a\n" });
  const clone = await server.admin.clone(project);
  await clone.commit({ "a.md": "b\n" });
  const [from, to] = (await clone.git("rev-parse", "HEAD~", "HEAD")).split("\n");
  const pack = await server.sandbox.run("git", ["pack-objects", "--revs", "--stdout", "-q"], {
    cwd: clone.dir,
    input: `${to}\n^${from}\n`,
  });
  const body = gzipSync(
    Buffer.concat([section([`${from} ${to} refs/heads/main\0report-status`]), pack.bytes]),
  );
  const push = (bytes) =>
    server.admin.http("POST", `${project.gitPath}/git-receive-pack`, bytes, {
      "content-type": "application/x-git-receive-pack-request",
      "content-encoding": "gzip",
    });

  for (const broken of [pack.bytes, body.subarray(0, -40)])
    expect(await (await push(broken)).text()).toContain('"code":"invalid"');
  expect(await textOf(project, "a.md")).toBe("a\n");
  expect(await (await push(body)).text()).toContain("ok refs/heads/main");
  expect(await textOf(project, "a.md")).toBe("b\n");
});
