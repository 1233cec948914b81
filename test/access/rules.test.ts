import { expect, test } from "vitest";
import { batch, commit, push, upload } from "../server/support.ts";
import { refusal } from "../support/refusal.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();
let writes = 0;

/** Those of the paths that the user can save. */
async function writable(user, project, paths) {
  const saved = [];
  for (const path of paths)
    await commit(user.sdk.project(project.name), [{ path, text: `${++writes}`, overwrite: true }]).then(
      () => saved.push(path),
      ({ code }) => expect(code).toMatch(/^(forbidden|contract)$/),
    );
  return saved;
}

test("protected covers a folder, and the built-in list stays until it is switched off by name", async () => {
  const project = await server.project();
  const agent = await server.agent(project, "clerk");
  const set = (setting) => server.admin.json(["contract", "set", setting, "--project", project.name]);
  const paths = [
    "legal/a/b.md",
    "hr/a",
    "legal/drafts/a",
    "legal/drafts/.envrc",
    ".mcp.json",
    ".claude/skills/a.md",
  ];
  await set("protected=legal, hr/,!legal/drafts");
  expect(await writable(agent, project, paths)).toEqual(["legal/drafts/a", ".claude/skills/a.md"]);
  await set("protected=");
  await set("unprotect=envrc");
  expect(await writable(agent, project, paths)).toEqual(paths.filter((path) => path !== ".mcp.json"));
  for (const setting of ["protected=../legal", "protected=!.mcp.json", 'protected=["a", b]', "unprotect=all"])
    expect(await set(setting), setting).toMatchObject({ exit: 2 });
});

test("! excludes from a token, and from every token that it mints", async () => {
  const project = await server.project();
  const mint = async (user, ...globs) => {
    const flags = globs.flatMap((glob) => ["--path", glob]);
    return user.json(["token", "create", "--project", project.name, "--name", "clerk", ...flags]);
  };
  const clerk = server.user((await mint(server.admin, "**", "!legal/**")).token);
  const paths = ["legal/a", "Legal/b", "notes/a", "a"];
  expect(await writable(clerk, project, paths)).toEqual(["notes/a", "a"]);
  const child = async (...globs) =>
    writable(server.user((await mint(clerk, ...globs)).token), project, paths);
  expect(await child("**")).toEqual(["notes/a", "a"]);
  expect(await child("!notes")).toEqual(["a"]);
  expect(await mint(clerk, "legal/drafts")).toMatchObject({ exit: 4 });
  expect(await mint(server.admin, "notes", "!secret")).toMatchObject({ exit: 2 });
});

const KEY = `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----\nabc\n`;
const textWithKey = (megabytes) => `${"a line of a log\n".repeat(megabytes * 65_536)}${KEY}`;

test.each([6, 33])("a key at the end of %i MiB of text never leaves the machine", async (megabytes) => {
  const project = await server.project();
  const folder = await server.checkout(project, "clerk");
  folder.write({ "dump.txt": textWithKey(megabytes), "a.md": "A\n" });
  expect(await folder.json("submit", "-m", "Add")).toMatchObject({
    paths: ["a.md"],
    skipped: [{ path: "dump.txt", reason: expect.stringContaining("private key") }],
  });
});

test("the server finds a key at the end of uploaded text, and lets it in where secrets are allowed", async () => {
  const project = await server.project();
  const texts = [textWithKey(1), textWithKey(9), Buffer.from(`\ufeff${textWithKey(1)}`, "utf16le")];
  for (const text of texts) {
    const lfs = await upload(server.admin, project, text);
    const { violations } = await refusal(commit(project, [{ path: "dump.txt", lfs }]));
    expect(violations).toMatchObject([{ path: "dump.txt", rule: "secrets" }]);
    expect((await batch(server.admin, project, "download", [lfs]))[0].error.code).toBe(404);
  }
  await project.amendContract({ secrets: "allow" });
  await commit(project, [{ path: "dump.txt", lfs: await upload(server.admin, project, texts[0]) }]);
});

test("so it does in a push", async () => {
  const project = await server.project({ "a.md": "A\n" });
  const { oid, size } = await upload(server.admin, project, textWithKey(1));
  const clone = await server.admin.clone(project);
  await clone.commit({
    "dump.pdf": `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${size}\n`,
  });
  expect(await push(clone)).toMatchObject({ ok: false, stderr: expect.stringContaining("private key") });
});
