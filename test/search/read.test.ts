import { Transformer } from "@napi-rs/image";
import { expect, test } from "vitest";
import { overHttp } from "../mcp/support.ts";
import { assemblePdf, makePdf } from "../support/documents.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();

test("read gives pages and lines, with or without a checkout, as soon as a document is submitted", async () => {
  const project = await server.project({
    "in/r.pdf": makePdf(["One", "Two", "Three", "Four"]),
    "n.md": "a\nb\nc\n",
  });
  const outside = (...args) => server.admin.json(["read", ...args, "--project", project.name]);
  expect((await outside("in/r.pdf", "--pages", "2-3")).text).toBe("[page 2]\nTwo\n[page 3]\nThree");
  expect((await outside("in/r.pdf", "--pages", "4-")).text).toBe("[page 4]\nFour");
  expect((await outside("n.md", "--lines", "2")).text).toBe("b");
  expect(await outside("in/r.pdf", "--pages", "9")).toMatchObject({
    code: "not-found",
    hint: expect.stringContaining("4 pages"),
  });
  for (const range of ["3-2", "0", "x", "-2"])
    expect((await outside("n.md", `--lines=${range}`)).exit).toBe(2);

  const folder = await server.checkout(project, "ada");
  folder.write({ "n.md": "a\nmine\nc\n" });
  expect((await folder.ok("read", "n.md", "--lines", "2-9")).text).toBe("mine\nc");
  expect((await folder.ok("read", "n.md", "--at", "1")).text).toBe("a\nb\nc");
  expect((await folder.user.run(["read", "r.pdf", "--pages", "1"], { cwd: folder.path("in") })).stdout).toBe(
    "[page 1]\nOne\n",
  );
  expect((await folder.ok("read", "_parsed/in/r.pdf.txt", "--lines", "2")).text).toBe("One");
});

test("the command that ends a cut text leads through all of it", async () => {
  const lines = ["first", "😀é".repeat(50), "x".repeat(60), "y".repeat(60), "last", "not asked for"];
  const { name } = await server.project({ "a.txt": lines.join("\r\n") });
  let [args, seen] = [["read", "a.txt", "--lines", "1-5", "--characters", "101", "--project", name], ""];
  while (args) {
    const [text, more] = (await server.admin.run(args)).stdout.split("There is more: cairn ");
    seen += text.replace(/…\n$/, "");
    args = more?.trim().replaceAll("'", "").split(" ");
  }
  expect(seen).toBe(`${lines.slice(0, 5).join("\n")}\n`);
});

test("over MCP, a model reads a range of pages, greps with context, and sees a page or a picture", async () => {
  const red = Buffer.alloc(4 * 3000 * 30, Buffer.from([255, 0, 0, 255]));
  const project = await server.project({
    "r.pdf": makePdf(["One", "Two", "Three"]),
    "chart.pdf": assemblePdf(["", "0 0 1 rg 0 0 612 792 re f"]),
    "wide.tif": Transformer.fromRgbaPixels(red, 3000, 30).tiffSync(),
    "cut.png": Transformer.fromRgbaPixels(red, 3000, 30).pngSync().subarray(0, 80),
    "n.md": "Words\n",
  });
  const { client, ok, refused } = await overHttp(server.admin, { project: project.name });
  expect((await ok("read", { path: "r.pdf", page: 2, lastPage: 3 })).text).toBe(
    "[page 2]\nTwo\n[page 3]\nThree\n",
  );
  expect((await ok("grep", { pattern: "Two", after: 1 })).matches).toMatchObject([{ after: ["[page 3]"] }]);
  expect((await ok("grep", { pattern: "o", only: "counts", globs: ["*.md"] })).files).toEqual([
    { path: "n.md", count: 1 },
  ]);

  expect((await ok("grep", { pattern: "Words", paths: ["./n.md"] })).matches).toHaveLength(1);
  expect((await ok("grep", { pattern: "Words", paths: ["r.pdf"] })).warning).toBeUndefined();
  expect((await ok("find", { question: "Words", paths: ["N.md"] })).warning).toContain('"N.md"');

  const seen = async (input) => {
    const { content } = await client.callTool({ name: "read", arguments: { ...input, image: true } });
    expect(content[1]).toMatchObject({ type: "image", mimeType: "image/png" });
    const png = Buffer.from(content[1].data, "base64");
    const { width, height } = new Transformer(png).metadataSync();
    return [width, height, [...new Transformer(png).rawPixelsSync().subarray(0, 3)]];
  };
  expect(await seen({ path: "chart.pdf", page: 2 })).toEqual([1212, 1568, [0, 0, 255]]);
  expect(await seen({ path: "wide.tif" })).toEqual([1568, 16, [255, 0, 0]]);
  expect((await refused("read", { path: "chart.pdf", page: 3, image: true })).code).toBe("not-found");
  for (const path of ["n.md", "cut.png"])
    expect((await refused("read", { path, image: true })).code).toBe("invalid");
});

test("diff marks one changed word of a long paragraph, in a pipe too", async () => {
  const paragraph = (month) =>
    `${"The tenant keeps it clean. ".repeat(40)}Rent is due in ${month}. ${"So it goes. ".repeat(40)}\n`;
  const project = await server.project({ "lease.md": paragraph("May") });
  await project.write("lease.md", paragraph("June"), { overwrite: true });
  const { stdout } = await server.admin.run(["diff", "2", "--words", "--project", project.name]);
  expect(stdout).toContain("due in [-May-]{+June+}.");
  expect(stdout.length).toBeLessThan(400);
});
