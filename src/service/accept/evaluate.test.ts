import { hash } from "node:crypto";
import { readdirSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { bareProject } from "../../../test/support/service.ts";
import { openView } from "../read/view.ts";
import { amendContract } from "./amend-contract.ts";
import { evaluateAlone } from "./evaluate.ts";
import { submit } from "./submit.ts";

const grant = { actor: { name: "ada", kind: "person" }, role: "owner" };
const long = (name) => Array.from({ length: 100 }, (_, n) => `${name} ${n}\n`).join("");

/** A project in which text over 200 bytes is a large file. */
async function projectWith(files) {
  const { project, kept } = await bareProject();
  await amendContract(project, { maxTextBytes: 200 });
  const land = (files, base) => submit(project, { grant, changeSet: { message: "Edit", base, files } });
  await land(files);
  const onDisk = () => readdirSync(kept, { recursive: true }).filter((name) => !name.includes("refs"));
  const text = async (path) =>
    `${await buffer(await (await (await openView({ project })).content(path)).open())}`;
  return { project, land, onDisk, text };
}

test("an evaluation writes nothing, and gives the very files that a submit then lands", async () => {
  const { project, land, onDisk } = await projectWith(
    ["log.txt", "merged.txt", "edited.txt"].map((path) => ({ path, text: long(path) })),
  );
  await land(
    ["merged.txt", "edited.txt"].map((path) => ({ path, text: `Theirs\n${long(path)}` })),
    1,
  );
  const files = [
    { path: "log.txt", append: "More\n" },
    { path: "merged.txt", text: `${long("merged.txt")}Mine\n` },
    { path: "edited.txt", replace: { old: "edited.txt 50", new: "Half" } },
    { path: "new/large.txt", text: long("new") },
  ];
  const [view, before] = [await openView({ project }), onDisk()];
  const evaluation = await evaluateAlone(view, { grant, changeSet: { message: "Edit", base: 1, files } });
  expect([onDisk(), await project.head()]).toEqual([before, view.head]);
  expect(evaluation.merged.sort()).toEqual(["edited.txt", "merged.txt"]);

  const receipt = await land(files, 1);
  const after = await openView({ project });
  expect([receipt.paths, after.head.usage]).toEqual([evaluation.paths, evaluation.usage]);
  expect(await after.changesSince(view)).toEqual(
    evaluation.files.toSorted((a, b) => (a.path < b.path ? -1 : 1)),
  );
});

test("members of one group build on each other's large files, and a refused one stores none", async () => {
  const { land, onDisk, text } = await projectWith([{ path: "log.txt", text: long("log") }]);
  const append = (line, ...more) =>
    land([{ path: "log.txt", append: line }, ...more]).catch(({ code }) => code);
  const results = await Promise.all([
    append("a\n"),
    append("x\n", { path: "LOG.txt", text: "" }),
    append("b\n"),
  ]);
  expect(results).toMatchObject([{ paths: ["log.txt"] }, "contract", { paths: ["log.txt"] }]);
  expect(await text("log.txt")).toBe(`${long("log")}a\nb\n`);
  expect(onDisk().filter((name) => name.includes("lfs/"))).toHaveLength(3);
});

test("an original that is too large to merge is still compared with the head", async () => {
  const huge = Buffer.alloc(33 * 1024 ** 2, "A line.\n");
  const { land, text } = await projectWith([{ path: "huge.txt", bytes: huge }]);
  const edit = { path: "huge.txt", text: long("short"), original: { mode: "100644" }, originalBytes: huge };
  await land([edit]);
  expect(await text("huge.txt")).toBe(long("short"));
  const { conflicts } = await land([{ ...edit, text: "Other\n" }]).catch((error) => error);
  expect(conflicts[0].clashes[0].base).toContain(hash("sha256", huge).slice(0, 12));
});
