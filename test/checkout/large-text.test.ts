import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { refusal } from "../support/refusal.ts";
import { lines, POINTER, useServer } from "./support.ts";

const { server, desk } = useServer();
const TEXT = lines("é 😀", 2000);
const edit = (changes) => TEXT.replace(/.* line (\d+)/g, (line, number) => changes[number] ?? line);
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const FORMS = {
  "UTF-16": [utf16, {}],
  "text over the limit": [(text) => Buffer.from(text), { maxTextBytes: 4096 }],
};

/** Two checkouts with the real file, which the project holds as a pointer. */
async function start(form) {
  const [encode, contract] = FORMS[form];
  const project = await server.project();
  await project.amendContract(contract);
  await project.commit({ message: "Start", files: [{ path: "n", base64: encode(TEXT).toString("base64") }] });
  const [a, b] = [await desk(project, "a"), await desk(project, "b")];
  for (const each of [a, b]) await each.download("n");
  const expectHead = async (changes) => {
    const reader = await desk(project);
    expect(reader.read("n")).toMatch(POINTER);
    await reader.download("n");
    expect(reader.bytes("n").equals(encode(edit(changes)))).toBe(true);
  };
  return { project, a, b, version: (changes) => ({ n: encode(edit(changes)) }), expectHead };
}

const each = (ways) => Object.keys(FORMS).flatMap((form) => ways.map((way) => [form, way]));

test.for(each(["submit", "sync", "strict"]))("%s merges in %s", async ([form, way]) => {
  const { a, b, version, expectHead } = await start(form);
  await b.save(version({ 1: "theirs" }));
  a.write(version({ 1900: "mine" }));
  if (way === "sync") await a.sync();
  await a.submit({ strict: way === "strict" });
  const both = { 1: "theirs", 1900: "mine" };
  await expectHead(both);
  expect([a.bytes("n").equals(version(both).n), await a.changed()]).toEqual([true, []]);
  expect(readdirSync(a.path(".git/cairn/downloads"))).toEqual([]);
});

test.for(Object.keys(FORMS))("an undo in %s keeps later edits", async (form) => {
  const { project, a, version, expectHead } = await start(form);
  const { seq } = await a.save(version({ 1: "wrong" }));
  await a.save(version({ 1: "wrong", 1900: "later" }));
  await project.undo({ seq });
  await expectHead({ 1900: "later" });
});

test.for(each(["mine", "merged"]))(
  "a clash in %s is settled by --%s without the server",
  async ([form, way]) => {
    const { a, b, version, expectHead } = await start(form);
    await b.save(version({ 1: "theirs", 900: "clean" }));
    const [{ clashes, merged }] = (await refusal(a.save(version({ 1: "mine" })))).conflicts;
    expect(clashes.map(({ base, theirs, mine }) => [base, theirs, mine].map((text) => text.trim()))).toEqual([
      ["é 😀 line 1", "theirs", "mine"],
    ]);
    expect((await refusal(a.resolve("merged", "n"))).message).toContain("marker");
    if (way === "merged") a.write({ [merged]: version({ 1: "mine", 900: "clean" }).n });
    await a.user.ok(["resolve", "n", `--${way}`], { cwd: a.dir, env: { CAIRN_TOKEN: "" } });
    await a.submit();
    await expectHead({ 1: "mine", 900: "clean" });
  },
);

test("an edited pointer is never merged into the text that it stands for", async () => {
  const { project, b, version } = await start("text over the limit");
  const a = await desk(project);
  await b.save(version({ 1: "theirs" }));
  a.append("n", "mine\n");
  expect((await refusal(a.sync())).message).toContain("edited its pointer");
});

test("an upload that holds a secret cannot be read through a clash", async () => {
  const { project, a } = await start("text over the limit");
  const key = ["-----BEGIN", "PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC".padEnd(200, "A")].join(" ");
  await project.amendContract({ secrets: "allow" });
  await a.sync();
  const { seq } = await a.save({ key: `${key}\n${TEXT}` });
  await project.amendContract({ secrets: "refuse" });
  const original = { mode: "100644", base64: (await desk(project)).bytes("key").toString("base64") };
  const files = [{ path: "n", original, base64: Buffer.from(`mine\n${TEXT}`).toString("base64") }];
  const error = await refusal(project.commit({ message: "Edit", base: seq, files }));
  expect([error.code, JSON.stringify(error).includes("MIIE")]).toEqual(["conflict", false]);
});
