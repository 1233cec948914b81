import { expect, test } from "vitest";
import { bareProject } from "../../test/support/service.ts";
import { submit } from "../service/accept/submit.ts";
import { Backlog } from "./backlog.ts";

const grant = { actor: { name: "ada", kind: "person" }, role: "owner" };
const MIB = 2 ** 20;

/** A backlog whose documents stay pending until `texts` has a size for their path. */
async function measured(files = []) {
  const { project } = await bareProject();
  const land = (changed) => submit(project, { grant, changeSet: { message: "Edit", files: changed } });
  if (files.length > 0) await land(files);
  const [asked, texts] = [[], new Map()];
  const resultOf = (document) => {
    asked.push(document.size);
    const size = texts.get(document.path);
    return { ...document, facts: { status: size ? "ready" : "pending" }, text: size && { key: "key", size } };
  };
  const documents = { results: async (_, some) => some.map(resultOf) };
  const backlog = new Backlog(documents, await project.head());
  const isMuch = async () => backlog.isMuch(project, await project.head());
  const isMuchAfter = (...changed) => land(changed).then(isMuch);
  return { asked, texts, isMuch, isMuchAfter };
}

test("appends to a long text are never much, and new texts add up", async () => {
  const { isMuchAfter } = await measured([{ path: "a.log", text: "x".repeat(3 * MIB) }]);
  for (const append of "abcdefghij") expect(await isMuchAfter({ path: "a.log", append })).toBe(false);
  expect(await isMuchAfter({ path: "b.md", text: "b".repeat(MIB) })).toBe(false);
  expect(await isMuchAfter({ path: "c.md", text: "c".repeat(MIB) })).toBe(true);
});

test("a document counts once it is parsed, and a version that was replaced is not asked for again", async () => {
  const { asked, texts, isMuch, isMuchAfter } = await measured();
  for (const text of ["1", "22"])
    expect(await isMuchAfter({ path: "a.html", text, overwrite: true })).toBe(false);
  expect(asked).toEqual([1, 2]);
  texts.set("a.html", 3 * MIB);
  expect(await isMuch()).toBe(true);
});
