import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BUN } from "./support/clients.ts";
import { doTheJob } from "./support/job.ts";
import { writeFiles } from "./support/sandbox.ts";
import { TestServer } from "./support/server.ts";

const INSTALL_MS = 600_000;

const server = new TestServer();
const { sandbox } = server;
const app = sandbox.folder({ "package.json": '{ "type": "module" }' });

/** With the user's own npm settings, which name the registry. */
const npm = (cwd: string, ...args: string[]) => promisify(execFile)("npm", args, { cwd });

/** Packing rebuilds dist/, which other tests are running, so a copy is packed. */
async function packCopy(): Promise<string> {
  const copy = sandbox.folder();
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  // Without a lock file, the copy never reinstalls the node_modules that it borrows.
  const paths = String(listed)
    .split("\0")
    .filter((path) => existsSync(path) && path !== "package-lock.json");
  for (const path of paths) cpSync(path, join(copy, path));
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  const { stdout } = await npm(copy, "pack", "--silent", "--ignore-scripts=false");
  return join(copy, stdout.trim());
}

beforeAll(async () => {
  await npm(app, "install", "--ignore-scripts", "--prefer-offline", "--no-audit", await packCopy());
  server.cli = join(app, "node_modules/.bin/cairn");
  await server.start();
}, INSTALL_MS);
afterAll(() => (server.running ? server.remove() : sandbox.remove()));

test("the installed command does the job", async () => {
  await doTheJob(server);
});

test("the installed command starts without naming Node", async () => {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  expect((await sandbox.run(server.cli, ["--version"])).stdout).toContain(version);
});

test.skipIf(!BUN)("the installed command runs on Bun, though no install script has run", async () => {
  const { stdout } = await sandbox.run(server.cli, ["doctor"], { env: server.admin.env });
  expect(stdout).toContain("It runs on Bun");
});

test("the installed server searches", async () => {
  const { name } = await server.project({ "plan.md": "The harbour lease ends in May.\n" });
  const { matches } = await server.admin.ok(["grep", "harbour", "--project", name]);
  expect(matches).toMatchObject([{ path: "plan.md" }]);
  const { results } = await server.admin.ok(["find", "When does the lease end?", "--project", name]);
  expect(results).toMatchObject([{ path: "plan.md" }]);
});

test("a TypeScript program checks against the SDK's types, and runs", async () => {
  writeFiles(app, {
    "main.ts": `
      import { connect, type Receipt } from "cairn-forge";
      const project = await connect().createProject("typed");
      const receipt: Receipt = await project.commit({ message: "Add", files: [{ path: "a.md", text: "A" }] });
      // @ts-expect-error: this would pass if the types had decayed to any.
      receipt.seq satisfies string;
      console.log("Landed as " + receipt.seq);`,
  });
  const flags = ["--strict", "--module", "nodenext", "main.ts"];
  const compiled = await sandbox.run(resolve("node_modules/.bin/tsc"), flags, { cwd: app });
  expect(compiled).toMatchObject({ code: 0, stdout: "" });
  const ran = await sandbox.run(process.execPath, ["main.js"], { cwd: app, env: server.admin.env });
  expect(ran).toMatchObject({ code: 0, stdout: "Landed as 1\n" });
});

test("the lock file names no registry, so that it installs from any", () => {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  expect(Object.keys(packages).filter((name) => packages[name].resolved)).toEqual([]);
});
