import { hash } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { bareProject } from "../../../test/support/service.ts";
import { copyLargeFiles } from "../compaction/copy.ts";

test("small files are copied together, and only a damaged or missing one is read by itself", async () => {
  const [source, target] = [await bareProject(), await bareProject()];
  const contents = Array.from({ length: 20 }, (_, index) => Buffer.from(`File ${index}`));
  const files = contents.map((bytes, at) => ({
    oid: hash("sha256", bytes),
    size: bytes.length,
    path: `${at}`,
  }));
  await source.store.putSmall(files.map(({ oid }, at) => ({ key: `p/lfs/${oid}`, bytes: contents[at] })));
  await source.ledger.advance("p", { from: await source.project.head(), to: {}, largeFiles: files });
  writeFileSync(join(source.kept, "p/lfs", files[0].oid), "File X");
  rmSync(join(source.kept, "p/lfs", files[1].oid));

  const calls = [
    vi.spyOn(source.store, "read"),
    vi.spyOn(target.store, "put"),
    vi.spyOn(target.store, "putSmall"),
  ];
  const largeFiles = new Map(files.map((file) => [file.oid, file]));
  expect(await copyLargeFiles(source.project, target.project, { largeFiles })).toMatchObject([
    { path: "0", cause: "damaged" },
    { path: "1", cause: "missing" },
  ]);
  expect(calls.map(({ mock }) => mock.calls.length)).toEqual([2, 0, 1]);
  expect(await target.store.list("p/lfs/")).toHaveLength(18);
  const copies = files.slice(2).map(({ oid }) => target.store.read(`p/lfs/${oid}`).then(buffer));
  expect(await Promise.all(copies)).toEqual(contents.slice(2));
});
