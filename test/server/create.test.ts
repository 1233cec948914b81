import { expect, test } from "vitest";
import { refusal } from "../support/refusal.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { commit, seqOf } from "./support.ts";

const server = sharedServer();

test("of many claims with the same bytes one wins, and its retry gets the first answer", async () => {
  const project = await server.project({ a: "a" });
  const claim = (id) =>
    project.commit(
      { message: "Claim", files: [{ path: "claims/7", text: "taken", create: true }] },
      { id: `${id}` },
    );
  const race = async () =>
    Promise.all(Array.from({ length: 16 }, (_, id) => claim(id).catch(({ code }) => code)));
  const answers = await race();
  expect(answers.filter((answer) => answer !== "conflict")).toMatchObject([{ seq: 2, paths: ["claims/7"] }]);
  expect(await race()).toEqual(answers);
});

test("create refuses the whole change and names each path that is taken, whatever the base", async () => {
  const project = await server.project({ "a.md": "- a\n", "b.log": "", "c/d": "d", e: "e", f: "f" });
  const files = [
    { path: "a.md", text: "- b\n" },
    { path: "b.log", append: "x" },
    { path: "c", text: "" },
    { path: "e", from: "f", base: 1 },
    { path: "free", text: "" },
  ].map((file) => ({ ...file, create: true }));
  for (const base of [undefined, 0, 1]) {
    const { conflicts } = await refusal(commit(project, files, { base }));
    expect(conflicts.map(({ path }) => path)).toEqual(["a.md", "b.log", "c", "e"]);
    expect(conflicts[0].clashes).toMatchObject([{ base: null, theirs: "- a\n", mine: "- b\n" }]);
  }
  expect((await refusal(project.write("e", "e", { create: true }))).code).toBe("conflict");
  expect((await refusal(commit(project, [{ ...files[0], overwrite: true }]))).code).toBe("invalid");
  expect(await seqOf(project)).toBe(1);
});

test("a claim that was given up since the base can be made again", async () => {
  const project = await server.project({ claim: "ana" });
  await commit(project, [{ path: "claim", delete: true, base: 1 }]);
  await commit(project, [{ path: "claim", text: "ana", create: true }], { base: 1 });
  expect(await textOf(project, "claim")).toBe("ana");
});
