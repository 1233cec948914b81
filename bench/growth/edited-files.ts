// Two agents and a person at work on one file of each format that merges, through each door.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { makeDeck, makeWord, makeWorkbook } from "../../test/support/office.ts";
import type { TestServer } from "../../test/support/server.ts";
import { times } from "../support/measure.ts";
import { connectMcp } from "./doors.ts";
import type { Shape } from "./shapes.ts";
import type { Stopwatch } from "./stopwatch.ts";

interface Format {
  path: string;
  unit: string;
  size: number;
  /** The file whose records have these statuses. */
  print(statuses: string[]): string | Buffer;
}

const sentence = (status: string, index: number) => `Lease ${index} in building ${index % 97} is ${status}.`;
const rows = (statuses: string[]) => [
  ["id", "building", "rent", "status"],
  ...statuses.map((status, index) => [`L${index}`, `B${index % 97}`, (index * 37) % 9973, status]),
];

const FORMATS: Record<string, Format> = {
  memo: {
    path: "memo.md",
    unit: "sections of a memo",
    size: 5000,
    print: (statuses) =>
      statuses.map((status, at) => `## Lease ${at}\n\n${sentence(status, at)}\n`).join("\n"),
  },
  table: {
    path: "leases.csv",
    unit: "rows of a CSV",
    size: 50_000,
    print: (statuses) => `${rows(statuses).join("\n")}\n`,
  },
  workbook: {
    path: "leases.xlsx",
    unit: "rows of a workbook",
    size: 10_000,
    print: (statuses) => makeWorkbook({ Leases: rows(statuses) }),
  },
  word: {
    path: "leases.docx",
    unit: "paragraphs of a Word file",
    size: 3000,
    print: (statuses) => makeWord(statuses.map(sentence)),
  },
  deck: {
    path: "leases.pptx",
    unit: "slides",
    size: 300,
    print: (statuses) => makeDeck(statuses.map(sentence)),
  },
};

async function workOn({ path, print }: Format, server: TestServer, size: number, watch: Stopwatch) {
  const statuses = times(size, () => "open");
  const project = await server.project();
  await project.write(path, print(statuses));
  const folder = await server.checkout(project, "analyst", "--download");
  const agent = folder.user.sdk.project(project.name);
  const mcp = await connectMcp(folder, project);

  let edits = 0;
  /** Gives `from` with one more record changed, and notes that as the state that all edits so far must add up to. */
  const edit = (from = statuses) => {
    const at = 1 + ((++edits * 7) % (size - 1));
    const after = from.with(at, `signed${edits}`);
    statuses[at] = after[at] as string;
    return print(after);
  };
  /** The person's edit lands. The agent's is made from the version before it. */
  const diverge = async () => {
    const [before, { seq: base }] = [[...statuses], await project.state()];
    await project.write(path, edit(), { base });
    return { base, mine: edit(before) };
  };
  const divergeHere = async () => {
    await folder.ok("sync");
    folder.write({ [path]: (await diverge()).mine });
  };
  const merges = ({ merged }: { merged: string[] }) => assert.deepEqual(merged, [path]);

  await watch.often(
    "CLI submit that merges",
    async () => merges(await folder.ok("submit", "-m", "Edit")),
    divergeHere,
  );
  await watch.often(
    "CLI sync that merges",
    async () => merges(await folder.ok("sync")),
    () => folder.ok("submit", "-m", "Edit").then(divergeHere),
  );
  await folder.ok("submit", "-m", "Edit");
  let next = { base: 0, mine: print([]) };
  await watch.often(
    "SDK write that merges",
    async () => merges(await agent.write(path, next.mine, { base: next.base })),
    async () => (next = await diverge()),
  );

  let { seq } = await project.state();
  const landOne = async () => ({ seq } = await project.write(path, edit(), { base: seq }));
  const showsEdit = (reply: unknown) => assert.ok(JSON.stringify(reply).includes(`signed${edits}`));
  await watch.often("CLI diff", async () => showsEdit(await folder.ok("diff", `${seq}`)), landOne);
  await watch.often(
    "MCP diff",
    async () => showsEdit(await mcp.call("diff", { from: seq - 1, to: seq })),
    landOne,
  );
  await folder.ok("sync", "--wait-text");
  await watch.often("CLI read", () => folder.ok("read", path));
  await watch.often("MCP read", () => mcp.call("read", { path }));
  await watch.often("CLI grep", async () => showsEdit(await folder.ok("grep", "-w", `signed${edits}`)));
  if (!/(docx|pptx)$/.test(path)) await watch.once("HTTP blame of 30 versions", () => project.blame(path));
  await landOne();
  await folder.ok("sync", "--wait-text");

  const quote = `signed${edits}`;
  await watch.often("CLI comment add", () =>
    folder.ok("comment", "add", path, "--quote", quote, "-m", "When?"),
  );
  await watch.often("MCP comments, after an edit", () => mcp.call("comments", { path }), landOne);

  let proposal = "";
  const propose = async () => {
    const { base, mine } = await diverge();
    const files = [await agent.upload(path, mine)];
    proposal = (await agent.propose({ message: "Edit", base, files })).proposal as string;
  };
  await propose();
  await watch.once("HTTP proposal's diff", async () => showsEdit(await project.proposalDiff(proposal)));
  await project.acceptProposal(proposal, {});
  await watch.often("HTTP accept that merges", () => project.acceptProposal(proposal, {}), propose);

  const editThenAnother = async () => {
    const before = [...statuses];
    ({ seq } = await project.write(path, print(before.with(0, "void")), { overwrite: true }));
    await project.write(path, edit(before.with(0, "void")), { base: seq });
  };
  await watch.often("CLI undo of an earlier change", () => folder.ok("undo", `${seq}`), editThenAnother);
  await mcp.close();

  await folder.ok("sync", "--wait-text");
  const text = readFileSync(folder.path(/x$/.test(path) ? `_parsed/${path}.txt` : path), "utf8");
  assert.deepEqual(text.match(/open|void|signed\d+/g), statuses);
}

export const EDITED_FILES: Record<string, Shape> = Object.fromEntries(
  Object.entries(FORMATS).map(([name, format]) => [
    name,
    { ...format, run: (server, size, watch) => workOn(format, server, size, watch) } satisfies Shape,
  ]),
);
