import { describe, expect, test } from "vitest";
import { formatPointer } from "../../src/model/pointer.ts";
import { blobId } from "../../src/model/version.ts";
import { refusal } from "../support/refusal.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { ForgedPack } from "./packs.ts";
import { batch, commit, pointerTo, push, rawPush, seqOf, upload } from "./support.ts";

const server = sharedServer();
const KEY = `-----BEGIN RSA ${"PRIVATE"} KEY-----\nAAAA\n`;
const LINK = "120000";

/** The rule, the file that breaks it, and the contract's settings. The project holds `Readme.md` and `é.md`. */
const BREACHES = [
  ["reserved", { path: "_parsed/a.txt" }],
  ["reserved", { path: "_KNOWLEDGE" }],
  ["reserved", { path: ".rgignore" }],
  ["path", { path: "a\nb" }],
  ["path", { path: "x".repeat(256) }],
  ["name-collision", { path: "README.md" }],
  ["name-collision", { path: "e\u0301.md" }],
  ["name-collision", { path: "readme.md/a" }],
  ["symlink", { path: "out", text: "../x", mode: LINK }],
  ["symlink", { path: "out", text: "/etc", mode: LINK }],
  ["symlink", { path: "a/in", text: "../.git/config", mode: LINK }],
  ["git-file", { path: ".gitignore", text: "a", mode: LINK }],
  ["damaged-pointer", { path: "a.csv", text: `${formatPointer(pointerTo("x"))}1,2\n` }],
  ["missing-object", { path: "a.pdf", text: `${formatPointer(pointerTo("elsewhere"))}` }],
  ["secrets", { path: "app/.env" }],
  ["secrets", { path: "key.txt", text: KEY }],
  ["secrets", { path: "a.md", text: `cairn_${"a".repeat(64)}` }],
  ["protected", { path: ".envrc" }],
  ["protected", { path: "sub/.Claude/Settings.json" }],
  ["protected", { path: ".vscode", text: "sub", mode: LINK }],
  ["maxFiles", {}, { maxFiles: 2 }],
  ["maxTreeBytes", { text: "x".repeat(100) }, { maxTreeBytes: 100 }],
  ["maxFileBytes", { text: "x".repeat(11) }, { maxFileBytes: 10 }],
];

async function begin(settings = {}, limits = {}) {
  const project = await server.project({ "Readme.md": "1\n2\n3\n", "é.md": "e" });
  await project.amendContract(settings);
  const agent = await server.agent(project, "bot", limits);
  return { project, agent, asAgent: agent.sdk.project(project.name) };
}

/** Pushes a commit that adds the file and one that removes it again, so that the head would be clean. */
async function pushAndRemove(agent, project, { path, text, mode }) {
  const pack = new ForgedPack();
  const kept = [
    ["100644", "Readme.md", pack.object("blob", "1\n2\n3\n")],
    ["100644", "é.md", pack.object("blob", "e")],
  ];
  const [top, ...below] = Buffer.isBuffer(path) ? [path] : path.split("/");
  let entry = [mode, mode === "40000" ? pack.tree([]) : pack.object("blob", text)];
  if (mode === "160000") entry = [mode, "1".repeat(40)];
  for (const name of below.reverse()) entry = ["40000", pack.tree([[entry[0], name, entry[1]]])];
  const entries = [...kept, [entry[0], top, entry[1]]].sort((a, b) =>
    Buffer.from(a[1]).compare(Buffer.from(b[1])),
  );
  const bad = pack.commit(pack.tree(entries), (await project.state()).commit);
  return rawPush(agent, project, pack.commit(pack.tree(kept), bad), pack.bytes());
}

describe.each(BREACHES)("%s: %j", (rule, { path = "new.md", text = "x", mode = "100644" }, settings) => {
  test("is refused through the API, and in any commit of a push", async () => {
    const { project, agent, asAgent } = await begin(settings);
    const error = await refusal(commit(asAgent, [{ path, [mode === LINK ? "symlink" : "text"]: text }]));
    const pushed = await pushAndRemove(agent, project, { path, text, mode });
    for (const answer of [error, pushed]) {
      expect(answer.code).toBe("contract");
      expect(answer.violations[0].rule).toBe(rule);
    }
    expect(await seqOf(project)).toBe(1);
  });
});

test.each([
  ["binary", { text: "\0" }],
  ["maxTextBytes", { text: "x".repeat(201) }],
  ["submodule", { mode: "160000" }],
  ["mode", { mode: "40000" }],
  // Git keeps the low bits of these, and so sees a file and a link.
  ["mode", { mode: "100644000000100644" }],
  ["mode", { mode: "100644000000120000" }],
  ["path", { path: Buffer.of(0xff) }],
])("%s is refused in a push", async (rule, file) => {
  const { project, agent } = await begin({ maxTextBytes: 200 });
  const pushed = await pushAndRemove(agent, project, { path: "new", text: "x", mode: "100644", ...file });
  expect(pushed).toMatchObject({ code: "contract", violations: [{ rule }] });
});

test("the same push with a harmless file lands as two changes", async () => {
  const { project, agent } = await begin();
  expect((await pushAndRemove(agent, project, { path: ".env.example", text: "x", mode: "100644" })).ok).toBe(
    true,
  );
  expect(await seqOf(project)).toBe(3);
});

test.each([
  { path: "a/.GIT/config", text: "x" },
  { path: "git~1/x", text: "x" },
  { path: "../x", text: "x" },
  { path: "a//b", text: "x" },
  { path: "/Readme.md", delete: true, overwrite: true },
  { path: "moved.md", from: "/Readme.md" },
  { path: ".gitmodules/a", text: "x" },
  { path: "a/.gitattributes/a", text: "x" },
  { path: "gitmod~1", symlink: "a" },
  { path: "a\\.gitmodules .", symlink: "a" },
  { path: ".gitmodules", text: '[submodule "a"] url = -x\n' },
  { path: ".gitmodules", text: '[submodule "a"]\nurl = https:///x\n' },
])("what Git would choke on is refused: %j", async (file) => {
  const { project } = await begin();
  expect((await refusal(commit(project, [file]))).code).toBe("contract");
});

test("owners may write protected files, and allow secrets", async () => {
  const { project, asAgent } = await begin({ secrets: "allow" });
  const modules = '[submodule "lib/a"]\r\n\tpath = lib/a\r\n\turl = git@example.com:a/b.git\r\n';
  await commit(project, [{ path: ".envrc", text: "x" }]);
  await commit(asAgent, [
    { path: ".env", text: KEY },
    { path: ".gitmodules", text: modules },
  ]);
  for (const file of [
    { path: ".envrc", delete: true },
    { path: "b", from: ".envrc" },
  ])
    expect((await refusal(commit(asAgent, [file], { base: 3 }))).violations[0].rule).toBe("protected");
});

test("a secret deep in large text is refused, written or appended", async () => {
  const { project } = await begin({ maxTextBytes: 200 });
  const filler = "line\n".repeat(5000);
  await commit(project, [{ path: "big.log", text: filler }]);
  for (const file of [
    { path: "b.log", text: filler + KEY },
    { path: "big.log", append: KEY },
  ])
    expect((await refusal(commit(project, [file]))).violations[0].rule).toBe("secrets");
});

test("a full project accepts a change that shrinks it, and a rename by case", async () => {
  const { project } = await begin({ maxFiles: 1, maxLfsBytes: 3 });
  await commit(project, [{ path: "README.md", from: "Readme.md" }]);
  await commit(project, [{ path: "é.md", delete: true, overwrite: true }]);
  const swap = [{ path: "README.md", text: "\0abc", overwrite: true }];
  expect((await refusal(commit(project, swap))).violations).toMatchObject([{ rule: "maxLfsBytes" }]);
});

test("path rights hold after merging, and on every commit of a push", async () => {
  const { project, agent, asAgent } = await begin({}, { paths: ["Readme.md", "notes"] });
  const pushed = await pushAndRemove(agent, project, { path: "other.md", text: "x", mode: "100644" });
  expect(pushed).toMatchObject({ code: "forbidden", violations: [{ path: "other.md" }] });
  await commit(project, [{ path: "locked/Readme.md", from: "Readme.md" }]);
  const followed = await refusal(
    commit(asAgent, [{ path: "Readme.md", text: "1\n2\nthree\n" }], { base: 1 }),
  );
  expect(followed).toMatchObject({ code: "forbidden", violations: [{ path: "locked/Readme.md" }] });
  expect((await refusal(commit(asAgent, [{ path: "notes/e.md", from: "é.md" }]))).code).toBe("forbidden");
  // The rule that the server writes for a large file is not the writer's edit.
  expect((await commit(asAgent, [{ path: "notes/raw", text: "\0" }])).paths).toEqual(["notes/raw"]);
});

test("nothing refused or left over can be read, by id or through LFS", async () => {
  const { project, agent, asAgent } = await begin();
  const clone = await agent.clone(project);
  await clone.commit({ ".env": "pushed" });
  expect((await push(clone)).code).toBe("contract");
  await refusal(
    commit(asAgent, [
      { path: ".env", text: "posted" },
      { path: "a.png", text: "picture" },
    ]),
  );
  const uploaded = await upload(agent, project, "never named");

  // An accepted pack may carry more than its commits use.
  const pack = new ForgedPack();
  const leftOver = pack.object("blob", "left over");
  const withFile = (into, oid, parent) => into.commit(into.tree([["100644", "a.md", oid]]), parent);
  const hidden = withFile(pack, leftOver);
  const hiddenChild = withFile(pack, leftOver, hidden);
  const tip = withFile(pack, pack.object("blob", "used"), (await project.state()).commit);
  expect((await rawPush(agent, project, tip, pack.bytes())).ok).toBe(true);

  const ids = [await clone.git("rev-parse", "HEAD"), blobId(Buffer.from("posted")), leftOver, hidden];
  const reader = await agent.clone(project);
  for (const version of [0, 2]) {
    for (const id of ids)
      expect(
        (await reader.run("git", "-c", `protocol.version=${version}`, "fetch", "origin", id)).code,
      ).not.toBe(0);
  }
  reader.write({ ".git/shallow": `${hiddenChild}\n` });
  await reader.run("git", "fetch", "--unshallow");
  expect((await reader.run("git", "cat-file", "-e", leftOver)).code).not.toBe(0);

  const naming = new ForgedPack();
  expect((await rawPush(agent, project, withFile(naming, leftOver, tip), naming.bytes())).code).toBe(
    "contract",
  );
  const answers = await batch(agent, project, "download", [pointerTo("picture"), uploaded]);
  expect(answers.map(({ error }) => error.code)).toEqual([404, 404]);
  expect(await textOf(project, "a.md")).toBe("used");
});

test("another project's large file cannot be named or fetched", async () => {
  await server.project({ "a.png": "theirs" });
  const { project, agent, asAgent } = await begin();
  const error = await refusal(commit(asAgent, [{ path: "a.png", lfs: pointerTo("theirs") }]));
  expect(error.violations[0].rule).toBe("missing-object");
  expect((await batch(agent, project, "download", [pointerTo("theirs")]))[0].error.code).toBe(404);
});
