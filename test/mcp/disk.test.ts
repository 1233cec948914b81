import { expect, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { overHttp, overStdio } from "./support.ts";

const server = sharedServer();

async function open(files) {
  const project = await server.project(files);
  const folder = await server.checkout(project, "scribe");
  return { project, folder, ...(await overStdio(folder.user, [folder.dir])) };
}

test("in a checkout, tools download, sync, submit and resolve, with hints that name tools", async () => {
  const report = makePdf(["Revenue"]);
  const { project, folder, ok, refused } = await open({ "in/report.pdf": report, "n.txt": "0\n" });
  expect((await ok("download", { paths: ["./in/"] })).paths).toEqual(["in/report.pdf"]);
  expect(folder.bytes("in/report.pdf")).toEqual(report);
  await ok("sync", { waitText: true });
  expect(folder.read("_parsed/in/report.pdf.txt")).toContain("Revenue");

  await project.commit({ message: "Theirs", files: [{ path: "n.txt", text: "theirs\n", base: 1 }] });
  const many = Object.fromEntries(
    Array.from({ length: 600 }, (_, n) => [`many/${n}-${"long".repeat(9)}`, "x"]),
  );
  folder.write({ "n.txt": "mine\n", ...many });
  expect(await refused("submit", { message: "Mine" })).toMatchObject({
    conflicts: [{ path: "n.txt", clashes: [{ theirs: expect.stringContaining("theirs") }] }],
    hint: expect.stringMatching(/^(?!.*cairn ).*`resolve`/),
  });
  expect(await ok("submit", { message: "The rest", paths: ["many"] })).toMatchObject({ pathsCount: 600 });
  await ok("resolve", { paths: ["n.txt"], take: "mine" });
  await ok("submit", { message: "Mine" });
  expect(await textOf(project, "n.txt")).toBe("mine\n");
});

test("they stay inside the checkout, and are not offered without one", async () => {
  const { project, folder, refused } = await open({ "a.md": "A\n" });
  for (const path of ["..", "a/../../b", "/etc", "/"])
    expect(await refused("download", { paths: [path] })).toMatchObject({ code: "invalid" });
  const remote = await overHttp(folder.user, { project: project.name });
  expect(await remote.refused("submit", { message: "Mine" })).toMatchObject({ code: "not-found" });
});

test("a session joins the run that a hook has begun, until that ends", async () => {
  const { folder, ok } = await open({ "a.md": "A\n" });
  const runOfWrite = async () => (await ok("append", { path: "log.md", text: "x\n" })).run;
  const own = await runOfWrite();
  await folder.ok("hook", "start");
  expect(await runOfWrite()).toBe((await folder.ok("status")).run);
  expect(await runOfWrite()).not.toBe(own);
  await folder.ok("hook", "end");
  expect(await runOfWrite()).toBe(own);
});

test("the list of tools, which every conversation holds, is under 10 kB", async () => {
  const { client } = await open({ "a.md": "A\n" });
  for (const each of [client, (await overHttp(server.admin)).client]) {
    const listing = await each.listTools();
    expect(Buffer.byteLength(JSON.stringify(listing))).toBeLessThan(10_000);
  }
});
