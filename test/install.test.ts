import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import CHECKSUMS from "../src/server/executables/bun-checksums.json" with { type: "json" };
import { BUN_PACKAGES } from "../src/system/bun.ts";
import { everyFormat } from "./checkout/support.ts";
import { overStdio } from "./mcp/support.ts";
import { expectToIgnoreBunSettings, expectToPassUnusualNames } from "./support/bun-settings.ts";
import { BUN } from "./support/clients.ts";
import { makePdf } from "./support/documents.ts";
import { lacks } from "./support/needs.ts";
import { readFiles, writeFiles } from "./support/sandbox.ts";
import { TestServer, textOf } from "./support/server.ts";
import { sharedServer } from "./support/shared-server.ts";

const server = sharedServer();
const { sandbox } = server;
const BASICS = "base64 cat chmod curl cut git grep gzip ln mkdir mktemp mv rm sed sh sha256sum uname".split(
  " ",
);

/** A new home, and a PATH with only these programs besides the basics. `scripts` stand in for some. */
function newMachine(programs = [], scripts = {}) {
  const [bin, home] = [sandbox.folder(), join(sandbox.folder(), "it's home")];
  for (const name of [...BASICS, ...programs].filter((name) => !scripts[name]))
    symlinkSync(execFileSync("which", [name], { encoding: "utf8" }).trim(), join(bin, name));
  for (const [name, script] of Object.entries(scripts))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  writeFiles(home, { ".profile": "" });
  const env = { ...server.admin.env, HOME: home, PATH: `${home}/.local/bin:${bin}` };
  const sh = (line, cwd = home) => sandbox.run("sh", ["-c", line], { cwd, env });
  const ok = async (line, cwd) => {
    const { code, stdout, stderr } = await sh(line, cwd);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const install = ({ url } = server) => sh(`curl -fsS ${url}/install.sh | sh`);
  return { home, env, sh, ok, install, place: (name) => join(home, ".local/lib/cairn", name) };
}

const npmSetting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();
const uname = (answer) => ({ uname: `echo ${answer}` });

describe.skipIf(!BUN || lacks("curl") || lacks("bwrap"))("a machine with Git and curl, but no Node", () => {
  let machine: ReturnType<typeof newMachine>;
  beforeAll(async () => {
    machine = newMachine(["bwrap", "true"]);
    expect((await machine.sh("command -v node || command -v bun")).code).not.toBe(0);
    expect(await machine.install()).toMatchObject({ code: 0, stderr: "" });
  });

  async function checkOut(files) {
    const project = await server.project(files);
    await machine.ok(`cairn checkout ${project.name}`);
    return [project, join(machine.home, project.name)];
  }

  test("checks out, downloads and submits", async () => {
    const report = makePdf(["Net revenue rose"]);
    const [project, dir] = await checkOut({ "report.pdf": report });
    await machine.ok("cairn download report.pdf && echo Read > notes.md && cairn submit -m Read", dir);
    expect(readFileSync(join(dir, "report.pdf"))).toEqual(report);
    expect(await textOf(project, "notes.md")).toBe("Read\n");
    expect(await machine.ok("cairn doctor", dir)).toContain("It runs on Bun");
  });

  test("merges with the parsers that the executable holds", async () => {
    const [project, dir] = await checkOut(everyFormat("old", "old"));
    await (await server.admin.checkout(project)).save(everyFormat("new", "old"));
    writeFiles(dir, everyFormat("old", "new"));
    await machine.ok("cairn sync", dir);
    expect(readFiles(dir)).toEqual(everyFormat("new", "new"));
  });

  test("is started again by Git, by a confined run and by an agent's MCP settings", async () => {
    const [project, dir] = await checkOut({ "a.md": "One\n" });
    await machine.ok("git fetch && cairn setup claude", dir);
    const run = `cairn run --json ${project.name} -- sh -c 'echo Two > a.md && cairn submit -m Two'`;
    expect(JSON.parse(await machine.ok(run))).toMatchObject({ confined: true, exitCode: 0 });
    const { cairn } = JSON.parse(readFileSync(join(dir, ".mcp.json"), "utf8")).mcpServers;
    const { ok } = await overStdio(server.admin, [], { ...cairn, env: machine.env });
    expect((await ok("read", { path: "a.md" })).text).toBe("Two\n");
  });

  test("obeys none of Bun's settings", () =>
    expectToIgnoreBunSettings(server, machine.place("bin/cairn"), machine.env));

  test("gives a run every variable", () =>
    expectToPassUnusualNames(server, machine.place("bin/cairn"), machine.env));

  test("installs again without a second download, and mends a damaged executable", async () => {
    const downloads = async () =>
      (await machine.sh(`curl -fsS ${server.url}/install.sh | sh -x`)).stderr.includes("cairn.gz");
    expect(await downloads()).toBe(false);
    writeFileSync(machine.place("executable"), "damaged");
    expect(await downloads()).toBe(true);
    expect(await machine.ok("cairn --version")).toBe(`${manifest.version}\n`);
    expect(readdirSync(machine.place("")).sort()).toEqual(["bin", "executable", "licences.txt"]);
  });

  test("can check a download by hand", async () => {
    const path = `/client/${process.platform}-${process.arch}/cairn`;
    const get = (ending) => fetch(`${server.url}${path}.${ending}`);
    const executable = gunzipSync(await (await get("gz")).arrayBuffer());
    expect(await (await get("sha256")).text()).toBe(`${hash("sha256", executable)}  cairn\n`);
    expect(await (await fetch(`${server.url}/client/vax/cairn.gz`)).json()).toMatchObject({
      code: "not-found",
      hint: expect.stringContaining("linux-x64"),
    });
  });

  test("installs nothing that differs from its checksum", async () => {
    const other = join(sandbox.folder({ other: gzipSync("#!/bin/sh\n") }), "other");
    const curl = execFileSync("which", ["curl"], { encoding: "utf8" }).trim();
    const swaps = `case "$*" in *cairn.gz) for word; do to=$last last=$word; done; cat ${other} > "$to"; printf 200 ;; *) exec ${curl} "$@" ;; esac`;
    const { install, place } = newMachine([], { curl: swaps });
    expect(await install()).toMatchObject({ code: 1, stderr: expect.stringContaining("checksum") });
    expect(readdirSync(place(""), { recursive: true })).toEqual(["bin"]);
  });

  test("is told by every command, `doctor` too, that its executable is for another platform", async () => {
    const launcher = readFileSync(machine.place("bin/cairn"), "utf8");
    // As in a home folder that is shared with a machine of another kind.
    const elsewhere = launcher.replace(/! -e \S+/, "! -e /no/such/loader");
    const file = join(sandbox.folder({ cairn: elsewhere }), "cairn");
    const { code, stderr } = await machine.sh(`sh ${file} doctor`);
    expect(code).toBe(1);
    expect(stderr).toContain(`This executable is for ${process.platform}-${process.arch}, and cannot run`);
    expect(stderr).toContain(`curl -fsS ${server.url}/install.sh | sh`);
  });
});

describe.skipIf(lacks("curl"))("a platform without an executable", () => {
  test("gets the client for Node", async () => {
    const { install, ok, place } = newMachine(["node"], uname("FreeBSD amd64"));
    expect(await install()).toMatchObject({ code: 0, stderr: expect.stringContaining("FreeBSD amd64") });
    const project = await server.project();
    await ok(`cairn checkout ${project.name} work && cd work && echo A > a.md && cairn submit -m A`);
    expect(await textOf(project, "a.md")).toBe("A\n");
    expect(existsSync(place("executable"))).toBe(false);
  });

  test("installs nothing for a Node that is too old", async () => {
    const node = '[ "$1" = --version ] && echo v12.22.12';
    const { install, place } = newMachine([], { ...uname("FreeBSD amd64"), node });
    const stderr = expect.stringMatching(/v12\.22\.12.*\nInstall Node 20/);
    expect(await install()).toMatchObject({ code: 1, stdout: "", stderr });
    expect(readdirSync(place(""), { recursive: true })).toEqual(["bin"]);
  });

  test("does not hide a `cairn` that is on the PATH", async () => {
    const { install, ok } = newMachine(["node"], { ...uname("FreeBSD amd64"), cairn: "echo the package" });
    expect(await install()).toMatchObject({ code: 0, stdout: expect.stringContaining("export PATH=") });
    expect(await ok("cairn serve")).toBe("the package\n");
  });

  test.for([
    ["FreeBSD amd64", /no executable for FreeBSD amd64.*\nInstall Node/],
    ["MINGW64_NT-10.0 x86_64", /WSL/],
  ])("is told what to do: %s", async ([system, message]) => {
    const { code, stderr } = await newMachine([], uname(system)).install();
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  });
});

describe.skipIf(!BUN || lacks("curl"))("the executable for another platform than the server's", () => {
  const [OTHER, SYSTEM] =
    process.platform === "linux" ? ["darwin-arm64", "Darwin arm64"] : ["linux-x64", "Linux x86_64"];

  async function serverWith(env) {
    const other = await TestServer.start({ env });
    onTestFinished(() => other.remove());
    return other;
  }

  test("is made from the registry's Bun, and is not installed where it cannot run", async () => {
    // The user's own npm settings name the registry.
    const { HOME, XDG_CONFIG_HOME, ...own } = process.env;
    const other = await serverWith({
      ...own,
      npm_config_userconfig: npmSetting("userconfig"),
      npm_config_cache: npmSetting("cache"),
    });
    const { code, stderr } = await newMachine([], uname(SYSTEM)).install(other);
    expect([code, stderr]).toEqual([1, expect.stringContaining(`The executable for ${OTHER} does not run`)]);
  });

  test("is not made from a Bun that differs from the released one", async () => {
    const npm = "echo other > bun.tgz; echo bun.tgz";
    const other = await serverWith({ PATH: newMachine(["node", "readlink"], { npm }).env.PATH });
    const { code, stderr } = await newMachine(["node"], uname(SYSTEM)).install(other);
    expect([code, stderr]).toEqual([
      0,
      expect.stringMatching(/could not make .*\nInstalling the client for Node/),
    ]);
    expect(other.log).toContain("is not the one that this Cairn was released with");
  });
});

test("every platform's Bun has one version, and the checksum that the lock file has", () => {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const names = Object.values(BUN_PACKAGES);
  const locked = names.map((name) => [name, packages[`node_modules/${name}`].integrity]);
  expect(CHECKSUMS).toEqual(Object.fromEntries(locked));
  expect(new Set(names.map((name) => manifest.optionalDependencies[name])).size).toBe(1);
});
