import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { Checkout } from "../../src/client/index.ts";
import { startProxy, useServer } from "./support.ts";

const { server, team } = useServer();
const page = (words) => `<html><body><p>${words}</p></body></html>`;
const [A, B, MANIFEST] = ["_parsed/a.html.txt", "_parsed/sub/b.html.txt", "_parsed/manifest.jsonl"];

async function parsedTeam(size = 1) {
  const [, ...desks] = await team({ "a.html": page("Rent is 100"), "sub/b.html": page("Tax is 7") }, size);
  for (const desk of desks) await desk.checkout.sync({ waitText: true });
  return desks;
}

test.each([
  [
    "an edit that keeps size and time",
    `cp -p ${A} .git/was; sed s/100/900/ .git/was > ${A}; touch -r .git/was ${A}`,
    [A],
  ],
  ["a deletion", `rm ${B}`, [B]],
  ["one text moved over another", `mv ${B} ${A}`, [A, B]],
  ["an edit of the manifest", `sed 1d ${MANIFEST} > .git/new; cat .git/new > ${MANIFEST}`, [MANIFEST]],
  ["a touch", `touch ${A} ${MANIFEST}`, []],
])("after %s, a sync repairs _parsed/ and says so once", async (_, line, repaired) => {
  const [a] = await parsedTeam();
  const right = [A, B, MANIFEST].map((path) => a.read(path));
  await a.sh(line);
  expect((await a.sync()).repaired).toEqual(repaired);
  expect([A, B, MANIFEST].map((path) => a.read(path))).toEqual(right);
  expect((await a.sync()).repaired).toEqual([]);
});

test("an edit is found after other commands have written there, and its words are kept", async () => {
  const [a, b] = await parsedTeam(2);
  a.append(A, "My note\n");
  await b.save({ "sub/b.html": page("Tax is 8") });
  await b.checkout.sync({ waitText: true });
  await a.save({ "n.md": "Note\n" });
  const { repaired, discarded } = await a.ok("sync");
  expect([repaired, a.read(A), a.read(B)]).toEqual([[A], b.read(A), b.read(B)]);
  expect(a.read(discarded[0])).toContain("My note");
});

test.each(["sync", "submit"])(
  "an edited text is kept when its document changes in the same %s",
  async (way) => {
    const [a, b] = await parsedTeam(2);
    a.append(A, "My note\n");
    await b.save({ "a.html": page("Rent is 200"), "sub/b.html": page("Tax is 8") });
    const { repaired, discarded } = await a[way]();
    expect([repaired, discarded?.map(a.read)]).toEqual([[A], [expect.stringContaining("My note")]]);
    expect((await a.checkout.sync({ waitText: true })).repaired).toEqual([]);
    expect(a.read(A)).toContain("Rent is 200");
  },
);

test("an idle sync asks for no text, also in a copy of the checkout once that has been looked at", async () => {
  const [a] = await parsedTeam();
  const proxy = await startProxy(server);
  const copy = server.sandbox.folder();
  cpSync(a.dir, copy, { recursive: true });
  expect((await Checkout.open(copy, { cairn: a.user.sdk }).sync()).repaired).toEqual([]);
  for (const cwd of [a.dir, copy])
    await a.user.ok(["sync"], { cwd, env: { CAIRN_URL: proxy.url, CAIRN_TOKEN: a.user.token } });
  proxy.close();
  expect(proxy.requests).toContain("/update");
  expect(proxy.requests).not.toContain("/texts");
});

test("edits and deletions are found among a thousand documents too", async () => {
  const names = Array.from({ length: 1000 }, (_, at) => `${"filing-".repeat(8)}${at % 10}/${at}.html`);
  const [, a] = await team(Object.fromEntries(names.map((name) => [name, page("Rent is 100")])), 1);
  await a.checkout.sync({ waitText: true });
  expect((await a.sync()).repaired).toEqual([]);
  const [edited, deleted, right] = names.map((name) => `_parsed/${name}.txt`);
  a.write({ [edited]: "Wrong", [deleted]: null });
  expect((await a.sync()).repaired).toEqual([edited, deleted]);
  expect([a.read(edited), a.read(deleted)]).toEqual([a.read(right), a.read(right)]);
});

test("a text that a power cut has emptied is repaired, though its times say nothing", async () => {
  const [a] = await parsedTeam();
  const [right, record] = [a.read(A), ".git/cairn/text-times.json"];
  a.write({ [A]: "" });
  a.write({ [record]: JSON.stringify({ ...JSON.parse(a.read(record)), sinceMs: Date.now() + 1000 }) });
  expect([(await a.sync()).repaired, a.read(A)]).toEqual([[A], right]);
});
