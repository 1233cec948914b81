import { randomBytes } from "node:crypto";
import contentDisposition from "content-disposition";
import { unzipSync } from "fflate";
import { afterAll, beforeAll, expect, test } from "vitest";
import { TestServer } from "./support/server.ts";

const server = new TestServer();
beforeAll(() => server.start());
afterAll(() => server.remove());

const get = (project, path, at) =>
  server.admin.http("GET", project.downloadUrl(path, { at, zip: true }).slice(server.url.length));

async function unpack(response) {
  const members = Object.entries(unzipSync(new Uint8Array(await response.arrayBuffer())));
  return Object.fromEntries(members.map(([name, bytes]) => [name, Buffer.from(bytes).toString("latin1")]));
}

test("a zip holds the real bytes of a folder, now or at any seq", async () => {
  const large = randomBytes(300_000);
  const project = await server.project({
    "a/n.md": "one\r\n",
    "a/b/x.bin": large,
    "a/nil": "",
    "ab.md": "out",
  });
  await project.commit({ message: "Edit", base: 1, files: [{ path: "a/n.md", text: "two" }] });
  const rest = { "a/b/x.bin": large.toString("latin1"), "a/nil": "" };
  expect(await unpack(await get(project, "a"))).toEqual({ "a/n.md": "two", ...rest });
  expect(await unpack(await get(project, "a/", 1))).toEqual({ "a/n.md": "one\r\n", ...rest });
  expect((await unpack(await get(project, "")))[`${project.name}/ab.md`]).toBe("out");
  expect(await unpack(await get(project, "", 0))).toEqual({});
  expect((await get(project, "missing")).status).toBe(404);
});

test("names stay text, in the header and in the zip", async () => {
  const folder = 'Q3 "final"; x=%41 日本語 🙂';
  const project = await server.project({ [`${folder}/..\\..\\up.txt`]: "1", "C:/x.txt": "2" });
  const response = await get(project, folder);
  expect(contentDisposition.parse(response.headers.get("content-disposition"))).toEqual({
    type: "attachment",
    parameters: { filename: `${folder}.zip` },
  });
  expect(await unpack(response)).toEqual({ [`${folder}/..＼..＼up.txt`]: "1" });
  expect(await unpack(await get(project, "C:"))).toEqual({ "C：/x.txt": "2" });
});

test("a download that is given up leaves the server well", async () => {
  const project = await server.project({ "small.md": "kept" });
  await project.write("large.bin", randomBytes(30_000_000));
  const reader = (await get(project, "")).body.getReader();
  await reader.read();
  await reader.cancel();
  expect((await project.readText("small.md")).text).toBe("kept");
});
