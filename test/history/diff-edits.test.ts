import { expect, test } from "vitest";
import { overHttp } from "../mcp/support.ts";
import { sharedServer } from "../support/shared-server.ts";
import { save } from "./support.ts";

const server = sharedServer();
const wide = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const table = (rows, state) =>
  `id,state\n${Array.from({ length: rows }, (_, id) => `r${id},${state}\n`).join("")}`;
const edit = (where, before, after) => ({ where: expect.stringMatching(where), before, after });

test("every door gives the same edits: by cell and key, in UTF-16 too, and none for code", async () => {
  const files = (state, port) => ({
    "a.csv": `Item,Status\nLeases,${state}\nTax,done\n`,
    "b.json": `{"db": {"port": ${port}}}\n`,
    "c.py": `port = ${port}\n`,
    "d.tsv": wide(`Item\tStatus\r\nCafé\t${state}\r\nTax\tdone\r\n`),
  });
  const expected = [
    [edit(/Leases.*Status/, "open", "late")],
    [edit(/db.*port/, "80", "81")],
    undefined,
    [edit(/Café.*Status/, "open", "late")],
  ];
  const editsIn = ({ files }) => files.map(({ edits }) => edits);
  const project = await server.project(files("open", 80));
  const folder = await server.checkout(project, "ann");
  folder.write(files("late", 81));
  expect(editsIn(await folder.ok("diff"))).toEqual(expected);
  await folder.ok("submit", "-m", "Edit");
  expect(editsIn(await project.diff())).toEqual(expected);
  expect(editsIn(await folder.ok("diff", "2"))).toEqual(expected);
  expect((await project.diff()).patch).toContain("-Café\topen\r\n+Café\tlate\r\n");
  expect(editsIn(await project.diff({ edits: false })).filter(Boolean)).toEqual([]);
  const { ok } = await overHttp(server.admin, { project: project.name });
  expect((await ok("diff")).edits).toEqual(
    Object.keys(files()).flatMap((path, at) => (expected[at] ?? []).map((each) => ({ path, ...each }))),
  );
});

test("edits stop at the page's limit, whole and counted, and a cut hunk shows no edit as a deletion", async () => {
  const project = await server.project({ "a.csv": table(500, "open") });
  await save(project, { "a.csv": table(500, "done") });
  const [all] = (await project.diff()).files;
  expect([all.edits.length, all.moreEdits]).toEqual([500, undefined]);

  const [{ edits, moreEdits, hunks, truncated }] = (await project.diff({ maxBytes: 1000 })).files;
  expect(edits.map((each) => JSON.stringify(each)).join("").length).toBeLessThanOrEqual(1000);
  expect(edits).toEqual(all.edits.slice(0, 500 - moreEdits));
  const rows = (sign) => hunks[0].lines.filter((line) => line[0] === sign).map((line) => line.slice(1, -5));
  expect([truncated, rows("+").length > 20, rows("+")]).toEqual([true, true, rows("-")]);
});

test("over MCP each file's edits are counted once, in the part where its patch begins", async () => {
  const files = (state) => ({ "a.csv": table(600, state), "b.csv": table(2, state) });
  const project = await server.project(files("open"));
  await save(project, files("done"));
  const { pages } = await overHttp(server.admin, { project: project.name });
  const parts = await pages("diff", {});
  expect(parts.length).toBeGreaterThan(1);
  expect(
    parts
      .filter(({ edits }) => edits)
      .map(({ edits, editsCount = edits.length }) => [edits[0].path, editsCount]),
  ).toEqual([
    ["a.csv", 600],
    ["b.csv", 2],
  ]);
});
