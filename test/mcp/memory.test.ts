import { expect, test } from "vitest";
import { commit } from "../server/support.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { newWiki, page } from "../wiki/pages.ts";
import { overHttp } from "./support.ts";

const server = sharedServer();

async function open(files) {
  const wiki = await newWiki(server, files);
  return { wiki, ...(await overHttp(server.admin, { project: wiki.name })) };
}

test("what is remembered is recalled, and shows when its evidence has changed", async () => {
  const source = await server.project({ "lease [1].md": "It ends in May.\n" });
  const { ok, refused } = await open();
  const cited = { project: source.name, seq: 1, path: "lease [1].md" };
  const fact = {
    path: "lisbon.md",
    title: 'Lisbon: "HQ"',
    description: "The office",
    text: "The lease ends in May.",
  };
  expect((await refused("remember", { ...fact, citations: [{ ...cited, path: "no" }] })).code).toBe(
    "contract",
  );
  const saved = await ok("remember", { ...fact, citations: [cited], key: "one" });
  expect(await ok("remember", { ...fact, citations: [cited], key: "one" })).toEqual(saved);
  expect((await refused("remember", { ...fact, text: "Other" })).code).toBe("conflict");
  await ok("remember", { path: "lisbon.md", text: "It has 12 desks." });
  expect((await refused("remember", { path: "absent.md", text: "No title" })).code).toBe("contract");

  expect(await ok("recall")).toMatchObject({ total: 1, text: expect.stringContaining("The office") });
  const [found] = (await ok("recall", { question: "When does the lease end?" })).pages;
  expect(found).toMatchObject({
    title: fact.title,
    base: 2,
    text: expect.stringMatching(/May.*cite.*desks/s),
  });
  expect(found).not.toHaveProperty("stale");
  await commit(source, [{ path: cited.path, append: "Extended.\n" }]);
  await expect
    .poll(async () => (await ok("recall", { page: "Lisbon" })).pages[0].stale, { timeout: 30_000 })
    .toHaveLength(1);
});

test("an amended page keeps a person's front matter, line endings and later edit", async () => {
  const front = (description) =>
    `\ufeff---\r\n# Mine\r\nTitle: Ana\r\n${description}\r\naliases: [AB]\r\n---\r\n`;
  const old = front("description: >\r\n  Long\r\n  words");
  const { wiki, ok } = await open({ "ana.md": `${old}One.\r\n\r\nTwo.\r\n\r\nThree.\r\n` });
  const [{ base, text }] = (await ok("recall", { page: "AB" })).pages;
  await commit(wiki, [{ path: "ana.md", append: "\r\nFour.\r\n" }]);
  await ok("remember", { path: "ana.md", base, description: "Short", text: text.replace("One", "First") });
  expect(await textOf(wiki, "ana.md")).toBe(
    `${front('description: "Short"')}First.\r\n\r\nTwo.\r\n\r\nThree.\r\n\r\nFour.\r\n`,
  );
});

test("a large wiki and a long page are cut, and say so", async () => {
  const pages = Array.from({ length: 400 }, (_, at) => [`p${at}.md`, page(`Page ${at}`, "pear [[long]]")]);
  const { ok } = await open({
    ...Object.fromEntries(pages),
    "long.md": page("Long", '"pear"\n'.repeat(9000)),
  });
  expect(await ok("recall")).toMatchObject({ total: 401, note: expect.any(String) });
  expect((await ok("recall", { question: "pear" })).otherPages.length).toBeGreaterThan(0);
  const [long] = (await ok("recall", { page: "Long" })).pages;
  expect(long).toMatchObject({ note: expect.stringContaining("`read`"), backlinksCount: 400 });
  expect(long).not.toHaveProperty("base");
});

test("nothing is remembered in a project that was not meant", async () => {
  const [project, wiki] = [await server.project(), await newWiki(server)];
  const { token } = await server.admin.sdk.createToken({ name: "a", projects: [project.name, wiki.name] });
  const { refused } = await overHttp(server.user(token), { project: project.name });
  const problem = await refused("remember", { path: "a.md", title: "A", description: "B", text: "C" });
  expect(problem).toMatchObject({ code: "invalid", hint: expect.stringContaining(wiki.name) });
});

test("a text that brings its own front matter is a whole page, and overwrites none", async () => {
  const { wiki, ok } = await open();
  const { base } = await ok("remember", { path: "a.md", text: page("A", "One") });
  await ok("remember", { path: "a.md", base, text: page("B", "Two") });
  await expect(ok("remember", { path: "a.md", text: page("C") })).rejects.toThrow();
  expect(await textOf(wiki, "a.md")).toBe(page("B", "Two"));
});
