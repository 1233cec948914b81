// Each load prepares its projects and bodies, and gives the work to measure. The work checks its own results.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { postChange } from "../../test/support/load.ts";
import type { TestServer } from "../../test/support/server.ts";
import { times } from "../support/measure.ts";

interface Sizes {
  lines: number;
  files: number;
  requests: number;
  mib: number;
}

export type Load = (server: TestServer, sizes: Sizes) => Promise<() => Promise<unknown>>;

const ROUNDS = 3;
/** Time for the followers, which index a change after it has landed. */
const AFTERMATH_MS = 3000;

const changeOf = (files: object[], base?: number) =>
  Buffer.from(JSON.stringify({ message: "Load", base, files }));

/** Short rows keep it in Git, where blame can follow it. One row in 50 from each of `edited` has a new value. */
const table = (lines: number, ...edited: number[]) =>
  `id,name,value\n${times(lines, (row) => `${row},n${row % 997},${edited.includes(row % 50) ? 2 : 1}\n`).join("")}`;

async function editedTable(server: TestServer, lines: number) {
  const project = await server.project({ "t.csv": table(lines) });
  await project.commit({ message: "Edit", base: 1, files: [{ path: "t.csv", text: table(lines, 0) }] });
  return project;
}

async function land(server: TestServer, project, body: Buffer) {
  let reply = await postChange(server, project, body);
  while (reply.status === 503) reply = await sleep(1000).then(() => postChange(server, project, body));
  assert.equal(reply.status, 200, reply.detail);
  return reply;
}

const notes = (count: number, folder: string) =>
  times(count, (index) => ({
    path: `${folder}/${index % 250}/note-${index}.md`,
    text: `# Note ${index}\n\n${`Line of note ${index}.\n`.repeat(20)}`,
  }));

const diff: Load = async (server, { lines }) => {
  const project = await editedTable(server, lines);
  return async () => {
    for (let round = 0; round < ROUNDS; round++)
      assert.equal((await project.diff({ from: 1, to: 2 })).files[0].edits[0].after, "2");
  };
};

const blame: Load = async (server, { lines }) => {
  const project = await editedTable(server, lines);
  return async () => {
    for (let round = 0; round < 5 * ROUNDS; round++)
      assert.equal((await project.blame("t.csv")).lines[1].seq, 2);
  };
};

const merge: Load = async (server, { lines }) => {
  const project = await editedTable(server, lines);
  const bodies = times(ROUNDS, (round) => changeOf([{ path: "t.csv", text: table(lines, round + 1) }], 1));
  const expected = table(lines, ...times(ROUNDS + 1, (edit) => edit));
  return async () => {
    for (const body of bodies) await land(server, project, body);
    assert.equal((await project.readText("t.csv")).text, expected);
  };
};

const landFiles: Load = async (server, { files }) => {
  const project = await server.project();
  const body = changeOf(notes(files, "notes"));
  return async () => {
    assert.equal((await land(server, project, body)).paths.length, files);
    await sleep(AFTERMATH_MS);
  };
};

/** As a checkout submits: the reply brings all the objects back. The files lie in one folder. */
const submitFiles: Load = async (server, { files }) => {
  const project = await server.project();
  const body = changeOf(notes(files, "notes").map((note, index) => ({ ...note, path: `all/${index}.md` })));
  return async () => {
    const reply = await server.admin.http("POST", `/api/v1/projects/${project.name}/update?seq=0`, body);
    await reply.arrayBuffer();
    assert.equal(reply.status, 200);
    await sleep(AFTERMATH_MS);
  };
};

const moveFiles: Load = async (server, { files }) => {
  const project = await server.project();
  const before = notes(files, "notes");
  await land(server, project, changeOf(before));
  await sleep(AFTERMATH_MS);
  const body = changeOf(
    before.map(({ path }) => ({ from: path, path: `old-${path}` })),
    1,
  );
  return async () => {
    await land(server, project, body);
    assert.equal((await project.diff({ from: 1, to: 2 })).total, files);
    await sleep(AFTERMATH_MS);
  };
};

/** All at once, each to a project of its own. */
const hugeRequests =
  (filesOf: (mib: number) => object[]): Load =>
  async (server, { requests, mib }) => {
    const body = changeOf(filesOf(mib));
    const projects = await Promise.all(times(requests, () => server.project()));
    return () => Promise.all(projects.map((project) => land(server, project, body)));
  };

const base64Of = (mib: number) => randomBytes(Math.floor(mib * 0.75 * 1024 ** 2)).toString("base64");

export const LOADS: Record<string, Load> = {
  nothing: async () => () => sleep(5000),
  diff,
  blame,
  merge,
  land: landFiles,
  submit: submitFiles,
  move: moveFiles,
  async together(server, sizes) {
    const works = [];
    for (const load of [diff, blame, merge, landFiles]) works.push(await load(server, sizes));
    return () => Promise.all(works.map((work) => work()));
  },
  "huge-binary": hugeRequests((mib) => [{ path: "large.bin", base64: base64Of(mib) }]),
  "huge-text": hugeRequests((mib) =>
    times(2 * mib, (index) => ({ path: `${index}.txt`, text: `é${base64Of(0.5)}` })),
  ),
};
