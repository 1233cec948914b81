import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Checkout } from "../src/client/index.ts";
import { BUN_ENVIRONMENT, BUN_PACKAGES } from "../src/system/bun.ts";
import { everyFormat } from "./checkout/support.ts";
import { expectToIgnoreBunSettings, expectToPassUnusualNames } from "./support/bun-settings.ts";
import { BUN } from "./support/clients.ts";
import { makeZip, relations } from "./support/documents.ts";
import { lacks } from "./support/needs.ts";
import { CLI, readFiles } from "./support/sandbox.ts";
import { sharedServer } from "./support/shared-server.ts";

const server = sharedServer();
const { sandbox } = server;
const OWN = `${process.platform}-${process.arch}`;

async function runtimeOf(cairn, env = {}) {
  const { stdout } = await sandbox.run(cairn, ["doctor", "--json"], { env: { ...server.admin.env, ...env } });
  return JSON.parse(stdout).checks.find(({ name }) => name === "runtime");
}

/** The `cairn` of a copy of the package, in which the Bun for `platform` is one that cannot run. */
function packageWithBadBun(platform) {
  const root = sandbox.folder();
  cpSync("dist", join(root, "dist"), { recursive: true });
  const bun = join(root, "node_modules", BUN_PACKAGES[platform], "bin/bun");
  mkdirSync(dirname(bun), { recursive: true });
  writeFileSync(bun, "\x7fELF\0\0\0\0", { mode: 0o755 });
  return join(root, "dist/cairn.cjs");
}

describe.skipIf(!BUN)("the package's command", () => {
  test("runs on Bun, also through a link, unless Node is asked for", async () => {
    const link = join(sandbox.folder(), "cairn");
    symlinkSync(CLI, link);
    expect((await runtimeOf(link)).detail).toContain("on Bun");
    expect((await runtimeOf(link, { CAIRN_RUNTIME: "node" })).detail).toBe("It runs on Node.");
  });

  test("obeys none of Bun's settings", () => expectToIgnoreBunSettings(server, CLI, server.admin.env));

  test.for(["bun", "node"])("gives a run every variable, on %s", (CAIRN_RUNTIME) =>
    expectToPassUnusualNames(server, CLI, { ...server.admin.env, CAIRN_RUNTIME }),
  );

  test.for(["bun", "node"])("names an https:// address that has no TLS, on %s", async (CAIRN_RUNTIME) => {
    const env = { ...server.admin.env, CAIRN_RUNTIME, CAIRN_URL: server.url.replace("http:", "https:") };
    const { stderr } = await sandbox.run(CLI, ["projects"], { env });
    expect(stderr).toMatch(/: it does not answer in TLS\.\n.*http:\/\//);
  });

  test.for(["bun", "node"])("says that the current folder is gone, on %s", async (CAIRN_RUNTIME) => {
    const line = 'cd "$1" && rmdir "$1" && "$0" status';
    const { code, stderr } = await sandbox.run("sh", ["-c", line, CLI, sandbox.folder()], {
      env: { CAIRN_RUNTIME },
    });
    expect([code, stderr]).toEqual([1, expect.stringContaining("The current folder is gone")]);
  });

  test("takes Bun's own options as its own words", async () => {
    const folder = await server.admin.checkout(await server.project());
    for (const message of ["--version", "--", "--print=1", "-e"]) {
      folder.write({ "a.md": message });
      expect(await folder.run(CLI, "submit", `--message=${message}`)).toMatchObject({ code: 0 });
    }
    expect((await folder.run(CLI, "--print=1")).stderr).toContain('no command "--print=1"');
  });

  test("reads a reply whose pieces all arrive at once", async () => {
    const reply = ['{"projects"', ":[]}", ""].map((piece) => `${piece.length.toString(16)}\r\n${piece}\r\n`);
    const head = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n";
    const mock = createServer((socket) => socket.once("data", () => socket.end(head + reply.join(""))));
    await once(mock.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void mock.close());
    const env = { ...server.admin.env, CAIRN_URL: `http://127.0.0.1:${mock.address().port}` };
    expect((await sandbox.run(CLI, ["projects", "--json"], { env })).stdout).toBe('{"projects":[]}\n');
  });

  test("runs on Node when its Bun is for another platform, and `doctor` says so", async () => {
    const other = OWN === "darwin-arm64" ? "linux-x64" : "darwin-arm64";
    const cairn = packageWithBadBun(other);
    expect(await sandbox.run(cairn, ["projects"], { env: server.admin.env })).toMatchObject({ code: 0 });
    expect(await runtimeOf(cairn)).toMatchObject({
      status: "warning",
      detail: expect.stringContaining(`is for ${other}, and does not run on this machine (${OWN})`),
    });
  });

  test("has a `doctor` that starts when Bun does not", async () => {
    expect(await runtimeOf(packageWithBadBun(OWN))).toMatchObject({
      status: "failed",
      hint: expect.stringContaining("CAIRN_RUNTIME=node"),
    });
  });
});

test.skipIf(!BUN)("the SDK compares and merges in a program on Bun", async () => {
  const versions = (a, b) => ({ ...everyFormat(a, b), "lines.txt": `${a}\n\n\n\n${b}\n` });
  const project = await server.project(versions("old", "old"));
  const folder = await server.admin.checkout(project);
  const files = Object.entries(versions("new", "old")).map(([path, text]) => ({ path, text }));
  await project.commit({ message: "Theirs", base: 1, files });
  folder.write(versions("old", "new"));
  const program = `
    import { Checkout } from ${JSON.stringify(resolve("dist/index.js"))};
    const checkout = await Checkout.open(".");
    await checkout.sync();
    console.log(JSON.stringify(await checkout.diff()));`;
  const env = { ...server.admin.env, ...BUN_ENVIRONMENT };
  const { stdout, stderr } = await sandbox.run(BUN, ["-e", program], { cwd: folder.dir, env });
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual(
    await (await Checkout.open(folder.dir, { cairn: server.admin.sdk })).diff(),
  );
  expect(readFiles(folder.dir)).toEqual(versions("new", "new"));
});

test.skipIf(!BUN)("memory limits a merge on Bun, and its made-up heap does not", async () => {
  // Three versions of this count as 450 MiB. The noise keeps it from being a zip bomb.
  const note = randomBytes(400_000).toString("hex");
  const names =
    'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"';
  const book = makeZip({
    "[Content_Types].xml":
      '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/></Types>',
    "_rels/.rels": relations(["officeDocument", "book.xml"]),
    "_rels/book.xml.rels": relations(["worksheet", "sheet.xml"]),
    "book.xml": `<workbook ${names}><sheets><sheet name="A" sheetId="1" r:id="r0"/></sheets></workbook>`,
    "sheet.xml": `<worksheet ${names}><sheetData/></worksheet>`,
    "note.xml": `<note>${note.padEnd(30 * 1024 ** 2)}</note>`,
  });
  const program = `
    import { mergeOffice } from ${JSON.stringify(resolve("src/merge/drivers/office/index.ts"))};
    const bytes = require("node:fs").readFileSync("book.xlsx");
    for (const mib of [1000, 800]) {
      process.constrainedMemory = () => mib * 1024 ** 2;
      console.log((await mergeOffice("xlsx", { base: bytes, theirs: bytes, mine: bytes }, {})).reason ?? "merged");
    }`;
  const cwd = sandbox.folder({ "book.xlsx": book });
  expect(await sandbox.run(BUN, ["-e", program], { cwd, env: BUN_ENVIRONMENT })).toMatchObject({
    stdout: expect.stringMatching(/^merged\n.*needs more memory/),
    stderr: "",
  });
});

test("on Windows itself, a command names WSL", async () => {
  const preload = join(sandbox.folder(), "windows.cjs");
  writeFileSync(preload, 'Object.defineProperty(process, "platform", { value: "win32" });');
  const { code, stderr } = await sandbox.run(process.execPath, ["--require", preload, CLI, "status"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("inside WSL")]);
});

test("a command that is left with nothing to wait for fails", async () => {
  const preload = join(sandbox.folder(), "lost.cjs");
  writeFileSync(
    preload,
    'require("node:http").ClientRequest.prototype.onSocket = (socket) => socket.unref();',
  );
  const args = ["--require", preload, CLI, "projects"];
  const { code, stderr } = await sandbox.run(process.execPath, args, { env: server.admin.env });
  expect([code, stderr]).toEqual([1, expect.stringContaining("stopped before it had finished")]);
});

test.skipIf(!BUN || lacks("strace"))("Bun is made to empty the drive's cache, as macOS needs", async () => {
  const dir = sandbox.folder({
    // Linux stands in for macOS. It refuses the call, which the trace shows all the same.
    "flush.js": `
      const { dlopen } = Bun.FFI;
      Bun.FFI.dlopen = (_, symbols) => dlopen("libc.so.6", symbols);
      Object.defineProperty(process, "platform", { value: "darwin" });
      const { replaceFile, syncToDisk } = await import(${JSON.stringify(resolve("src/system/files.ts"))});
      replaceFile("a", "A", { sync: true });
      await syncToDisk(".");`,
  });
  const trace = ["-fqq", "-o", "trace", "-e", "trace=fsync,fcntl", "-e", "raw=fcntl"];
  const ran = await sandbox.run("strace", [...trace, BUN, "flush.js"], { cwd: dir, env: BUN_ENVIRONMENT });
  expect(ran).toMatchObject({ code: 0 });
  const calls = readFileSync(join(dir, "trace"), "utf8").match(/fsync(?=\()|fcntl(?=\(\w+, 0x33\b)/g);
  expect([existsSync(join(dir, "a")), calls]).toEqual([true, ["fsync", "fcntl", "fsync", "fcntl"]]);
});
