import { once } from "node:events";
import { existsSync, lutimesSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { whyUnconfined } from "../../src/client/sandbox/confine.ts";
import { startProxy } from "../../src/client/sandbox/proxy.ts";
import { writeFiles } from "../support/sandbox.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";

const unconfined = await whyUnconfined();
if (unconfined) console.warn(`Skipping the tests of confinement: ${unconfined}.`);

const server = sharedServer();

const args = (project, script, flags = []) => ["run", project.name, ...flags, "--", "sh", "-c", script];
const run = (project, script, flags, options) => server.admin.json(args(project, script, flags), options);

/** Starts a script, and waits until it has printed. `go` lets it past a `wait_here`. */
async function begin(project, script) {
  const gate = join(server.sandbox.folder(), "gate");
  const waitHere = `wait_here() { echo ready; until [ -e ${gate} ]; do sleep 0.05; done; }`;
  const running = server.admin.run(["--json", ...args(project, `${waitHere}; ${script}`)]);
  let printed = "";
  while (!printed.includes("ready")) printed += await once(running.child.stderr, "data");
  const ended = running.then(({ code, stdout }) => ({ ...JSON.parse(stdout || "{}"), exit: code }));
  return { child: running.child, ended, go: () => writeFileSync(gate, "") };
}

test("a failing command's work is saved, and the next run finds the folder warm and current", async () => {
  const project = await server.project({ "a.txt": "one\n" });
  const first = await run(project, "echo two > b.txt; head -c 3000000 /dev/zero > big.bin; exit 7");
  expect(first).toMatchObject({ exit: 7, warm: false, paths: expect.arrayContaining(["b.txt", "big.bin"]) });
  await project.commit({ message: "More", files: [{ path: "a.txt", append: "three\n" }] });

  const second = await run(project, "cp a.txt c.txt");
  expect(second).toMatchObject({ exit: 0, warm: true, dir: first.dir });
  expect(await textOf(project, "c.txt")).toBe("one\nthree\n");
  expect(second.run).not.toBe(first.run);
  const { changes } = await project.changes({ since: 1 });
  expect(changes).toMatchObject([{ run: first.run, actor: { name: "sh" } }, {}, { run: second.run }]);
  expect((await server.admin.sdk.tokens({ project: project.name })).tokens).toEqual([]);
});

test("a folder that is long unused is removed, unless it holds unsaved work", async () => {
  const project = await server.project({ "a.txt": "one\n" });
  const leftBy = async (name, script) => (await run(project, script, ["--name", name])).dir;
  const spare = await leftBy(
    "spare",
    "mkdir -p __pycache__ .claude/.cc-writes; touch b __pycache__/b .bashrc",
  );
  const skipped = await leftBy("skipped", "echo K=1 > .env");
  const stashed = await leftBy("stashed", "echo two > a.txt; git stash");
  const edited = await leftBy("edited", "true");
  const recent = await leftBy("recent", "true");
  for (const place of [spare, skipped, stashed, edited].map((dir) => join(dir, "..")))
    for (const path of readdirSync(place, { recursive: true })) lutimesSync(join(place, path), 1000, 1000);
  writeFileSync(join(edited, "a.txt"), "By hand\n");
  await leftBy("next", "true");
  expect([spare, skipped, stashed, edited, recent].filter(existsSync)).toEqual([
    skipped,
    stashed,
    edited,
    recent,
  ]);
});

test("output is the command's own, and a missing program is named", async () => {
  const project = await server.project();
  expect(await server.admin.run(args(project, "cat; touch x"), { input: "hi" })).toMatchObject({
    stdout: "hi",
  });
  const missing = await server.admin.run(["run", project.name, "--", "no-such-program"]);
  expect(missing).toMatchObject({ code: 127, stderr: expect.stringContaining("was not found") });
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("%s ends the command and saves its work", async (signal, exit) => {
  const project = await server.project();
  const { child, ended } = await begin(project, "echo half > draft.md; wait_here");
  child.kill(signal);
  expect(await ended).toMatchObject({ exit, paths: ["draft.md"] });
});

test("two runs at once have a folder each, and the later one's conflict becomes a copy", async () => {
  const project = await server.project({ "n.txt": "0\n" });
  const slow = await begin(project, "echo slow > n.txt; echo x > other.txt; wait_here");
  const fast = await run(project, "echo fast > n.txt");
  slow.go();
  const { exit, dir, copies } = await slow.ended;
  expect(exit).toBe(0);
  expect(dir).not.toBe(fast.dir);
  const texts = await Promise.all(["n.txt", copies[0], "other.txt"].map((path) => textOf(project, path)));
  expect(texts).toEqual(["fast\n", "slow\n", "x\n"]);
});

test("skipped files are kept and named, and no other agent gets their folder", async () => {
  const project = await server.project({ ".gitignore": "out/\n" });
  const { stderr } = await server.admin.run(args(project, "mkdir out; echo mine > out/x", ["--name", "one"]));
  const dir = /kept in (.*):/.exec(stderr)[1];
  expect(await run(project, "test ! -e out", ["--name", "two"])).toMatchObject({ exit: 0, warm: false });
  expect(readFileSync(join(dir, "out/x"), "utf8")).toBe("mine\n");
});

test("a refused file stays in a folder that is named and works, and the rest is saved", async () => {
  const project = await server.project();
  const flags = ["--path", "notes"];
  const refused = await run(project, "mkdir notes; echo a > notes/a; echo b > b", flags);
  expect(refused).toMatchObject({ exit: 4, code: "forbidden", exitCode: 0, paths: ["notes/a"] });
  expect(await run(project, "true", flags)).toMatchObject({ warm: false, unsavedEarlier: [refused.dir] });
  await server.admin.ok(["submit", "-m", "Rescue"], {
    cwd: refused.dir,
    env: { CAIRN_URL: "" },
  });
  expect(await textOf(project, "b")).toBe("b\n");
});

test("a run that is killed leaves its work for the next to name", async () => {
  const project = await server.project();
  const { child } = await begin(project, "echo half > draft.md; wait_here");
  const patient = await run(project, "true");
  expect(patient.unsavedEarlier).toEqual([]);
  child.kill("SIGKILL");
  await once(child, "exit");
  const [dir] = (await run(project, "true")).unsavedEarlier;
  expect(readFileSync(join(dir, "draft.md"), "utf8")).toBe("half\n");
});

test("cairn and git pull work inside, for this project alone", async () => {
  const [project, other] = [await server.project({ a: "1\n" }), await server.project()];
  const script = `wait_here; git pull -q && cp b c && cairn submit -m Inside && ! cairn changes --project ${other.name}`;
  const { ended, go } = await begin(project, script);
  await project.commit({ message: "More", files: [{ path: "b", text: "2\n" }] });
  go();
  const { exit, run: id } = await ended;
  expect(exit).toBe(0);
  expect((await project.changes({ since: 2 })).changes).toMatchObject([
    { message: "Inside", paths: ["c"], run: id },
  ]);
});

test("the save takes neither an address nor a program from .git", async () => {
  const project = await server.project({ a: "1\n", untouched: "1\n" });
  const marker = join(server.sandbox.folder(), "ran");
  const script = `
    git config filter.own.clean 'touch ${marker}; cat'; echo '* filter=own' > .git/info/attributes
    sed -i 's|"url":"[^"]*"|"url":"${server.url}/elsewhere"|' .git/cairn/state.json
    echo 2 > a; touch -d 2001-01-01 .git/cairn/index`;
  const { exit, paths, dir } = await run(project, script);
  expect({ exit, paths, ran: existsSync(marker) }).toEqual({ exit: 0, paths: ["a"], ran: false });
  expect(readFileSync(join(dir, ".git/config"), "utf8")).not.toContain("filter");
});

test("the proxy serves only those who have its secret", async () => {
  const proxy = await startProxy(server.url, server.adminToken);
  const statusWith = async (token) => (await server.user(token, proxy.url).http("GET", "/api/v1/me")).status;
  expect([await statusWith("guess"), await statusWith(proxy.secret)]).toEqual([401, 200]);
  expect((await server.user(proxy.secret).http("GET", "/api/v1/me")).status).toBe(401);
  proxy.close();
});

test.skipIf(unconfined)("a confined command finds the caller's token nowhere", async () => {
  const project = await server.project();
  const tokenFile = join(server.sandbox.folder({ token: server.adminToken }), "token");
  const files = [
    tokenFile,
    `${server.data}/admin-token`,
    `${server.sandbox.env.HOME}/.config/cairn/login.json`,
  ];
  for (const file of files) expect(readFileSync(file, "utf8")).toContain(server.adminToken);
  const script = `cat ${files.join(" ")} /proc/[0-9]*/environ; ls -A ${server.data} > listed; touch ~/written`;
  const env = { CAIRN_TOKEN_FILE: tokenFile, COPY_OF_TOKEN: server.adminToken };
  const { stdout } = await server.admin.run(args(project, script), { env });
  expect(stdout).toContain("CAIRN_RUN=");
  expect(stdout).not.toContain(server.adminToken);
  expect(await textOf(project, "listed")).toBe("");
  expect(existsSync(join(server.sandbox.env.HOME, "written"))).toBe(false);
});

test.skipIf(unconfined)("the user's keys to other services are hidden, unless they are named", async () => {
  const project = await server.project();
  const { HOME } = server.sandbox.env;
  writeFiles(HOME, { ".ssh/id_ed25519": "ssh\n", ".aws/credentials": "aws\n" });
  await run(project, "cat ~/.ssh/* ~/.aws/* > seen", ["--readable", join(HOME, ".aws")]);
  expect(await textOf(project, "seen")).toBe("aws\n");
});

test.skipIf(unconfined)("a data folder that a variable names is hidden too", async () => {
  const cwd = server.sandbox.folder();
  const other = server.admin.run(["serve", "--port", "0"], { cwd, env: { CAIRN_DATA: "kept" } });
  onTestFinished(async () => void (other.child.kill() && (await other)));
  await once(other.child.stdout, "data");
  expect(existsSync(join(cwd, "kept/admin-token"))).toBe(true);
  expect((await run(await server.project(), `test ! -e ${cwd}/kept/admin-token`)).exit).toBe(0);
});

test("where bubblewrap does not work, the run says so and goes on", async () => {
  const project = await server.project();
  const bin = server.sandbox.folder();
  writeFileSync(join(bin, "bwrap"), "#!/bin/sh\necho no namespaces >&2; exit 1\n", { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const { code, stderr } = await server.admin.run(args(project, "echo a > a"), { env });
  expect(stderr).toMatch(/not confined.*no namespaces/);
  expect([code, await textOf(project, "a")]).toEqual([0, "a\n"]);
});
