import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();

async function statuses(folder) {
  await folder.ok("sync", "--wait-text");
  return Object.fromEntries(folder.manifest().map(({ path, status }) => [path, status]));
}

const found = async (project, pattern) => (await project.grep({ pattern })).matches.map(({ path }) => path);
const move = (project, from, path) => project.commit({ message: "Rename", files: [{ path, from }], base: 1 });

test("documents under a nested rule that turns the filter off are listed and searched", async () => {
  const project = await server.project({
    "in/.gitattributes": "*.pdf -filter\nscan !filter\n",
    "in/deep/a.pdf": makePdf(["Lisbon lease"]),
    "in/scan": Buffer.concat([makePdf(["Lisbon deed"]), Buffer.alloc(1)]),
    "in/cut.pdf": "%PDF-1.4\n\0",
    "in/note.md": "Lisbon",
  });
  expect(await statuses(await server.checkout(project, "reader"))).toEqual({
    "in/cut.pdf": "failed",
    "in/deep/a.pdf": "ready",
    "in/scan": "ready",
  });
  expect(await found(project, "Lisbon|git-lfs")).toEqual(["in/deep/a.pdf", "in/note.md", "in/scan"]);
  expect((await project.grep({ pattern: "x" })).unsearched).toMatchObject([{ path: "in/cut.pdf" }]);
});

test("a status follows the name after a rename", async () => {
  const project = await server.project({ "x.pdf": Buffer.from([0, 1, 2]) });
  const folder = await server.checkout(project, "reader");
  expect(await statuses(folder)).toEqual({ "x.pdf": "failed" });
  await project.grep({ pattern: "x" });
  await move(project, "x.pdf", "x.bin");
  expect(await statuses(folder)).toEqual({ "x.bin": "unsupported" });
  expect((await project.grep({ pattern: "x" })).unsearched).toMatchObject([
    { path: "x.bin", status: "unsupported" },
  ]);
});

test("the same bytes under two names are read as each name says, in a fork too, until a purge", async () => {
  const bytes = "Ledger\0\0 of Porto\n";
  const project = await server.project({ "d/a.bin": bytes, "d/a.log": bytes, "d/a.pdf": bytes, keep: "k" });
  const expected = { "d/a.bin": "unsupported", "d/a.log": "ready", "d/a.pdf": "failed" };
  expect(await statuses(await server.checkout(project, "reader"))).toEqual(expected);
  expect(await found(project, "Porto")).toEqual(["d/a.log"]);

  await project.compact();
  const fork = server.admin.sdk.project((await project.fork("copy")).name);
  expect(await found(fork, "Porto")).toEqual(["d/a.log"]);

  const texts = join(server.data, "objects", (await project.state()).id, "text");
  expect(readdirSync(texts)).toHaveLength(1);
  await project.purge("d");
  expect(readdirSync(texts)).toEqual([]);
});
