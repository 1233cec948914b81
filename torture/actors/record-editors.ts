import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Attempt } from "../history.ts";
import { type CellEdit, COLUMNS, type Column, firstRows, RECORD_FILES, type RecordFile } from "../records.ts";
import { type Actor, type Run, type Self, unlessCollected } from "../run.ts";
import { checkOut } from "./cli-writer.ts";

const TURNS = 10;
/** Half of the edits go to these first rows, so that writers often meet in one line. */
const BUSY_ROWS = 2;

/** Undefined for a change that was refused, and no seq where the writer was not told it. */
type Outcome = { seq?: number } | undefined;

/** One writer's way to a file. It saves on top of the version that it last opened. */
interface Way {
  open(): Promise<Buffer>;
  save(id: string, bytes: Buffer): Promise<Outcome>;
  undo(id: string, seq: number): Promise<Outcome>;
}

async function byApi(run: Run, { name, dice }: Self, path: string, { propose = false } = {}): Promise<Way> {
  const project = run.client(await run.tokenFor(name, dice), dice);
  const person = run.client(run.deployment.adminToken, dice);
  let base: number;
  const save = async (id: string, bytes: Buffer) => {
    const changeSet = { message: id, files: [{ ...(await project.upload(path, bytes)), base }] };
    const { proposal } = propose ? await project.propose(changeSet, { id }) : { proposal: undefined };
    const receipt = await run.amongOthers(() =>
      propose ? person.acceptProposal(proposal) : project.commit(changeSet, { id }),
    );
    if (receipt.merged.includes(path)) run.history.count(`merges of ${path}`);
    return receipt;
  };
  return {
    async open() {
      const { bytes, seq } = await project.read(path);
      base = seq;
      return Buffer.from(bytes);
    },
    save: (id, bytes) => save(id, bytes).catch(unlessCollected),
    undo: (id, seq) => run.amongOthers(() => project.undo({ seq, message: id })).catch(unlessCollected),
  };
}

async function byCli(run: Run, self: Self, path: string): Promise<Way> {
  const { cwd, cairn, submit } = await checkOut(run, self);
  await cairn("download", path);
  return {
    open: async () => readFileSync(join(cwd, path)),
    save(id, bytes) {
      writeFileSync(join(cwd, path), bytes);
      return submit(id);
    },
    async undo(id, seq) {
      const result = await run.amongOthers(() => cairn("undo", `${seq}`, "-m", id));
      if (result.unsynced || result.undoneBy) await cairn("sync");
      return { seq: result.undoneBy ?? result.seq };
    },
  };
}

const WAYS: Record<Column, typeof byCli> = {
  api: byApi,
  proposal: (run, self, path) => byApi(run, self, path, { propose: true }),
  cli: byCli,
};

/** Sets cells of one column, each on a version that others have since changed, and takes some edits back later. */
async function editColumn(run: Run, self: Self, file: RecordFile, column: Column): Promise<void> {
  const { name, dice } = self;
  const { path } = file;
  const way = await WAYS[column](run, self, path);
  const note = (id: string, door: Attempt["door"], edit: CellEdit, outcome: Outcome) =>
    run.history.record({
      id,
      door,
      logs: [],
      records: { path, edit },
      outcome: outcome ? "acknowledged" : "refused",
      seq: outcome?.seq,
    });
  for (let turn = 0; !run.isOver; turn++) {
    const id = `${name}-${turn}`;
    const rows = file.parse(await way.open());
    await run.pace(TURNS, file.every);
    const row = dice.below(dice.oneIn(2) ? BUSY_ROWS : rows.length);
    const before = rows[row][column];
    rows[row][column] = id;
    const saved = await way.save(id, file.print(rows));
    note(id, column, { row, column, value: id }, saved);
    if (saved?.seq && (turn === 0 || dice.oneIn(4))) {
      await run.pace(TURNS, file.every);
      const undone = await way.undo(`${id}-undo`, saved.seq);
      note(`${id}-undo`, column === "cli" ? "cli" : "api", { row, column, value: before }, undone);
      if (undone) run.history.count("undone edits");
    }
    if (saved) run.awaited.delete(name);
  }
}

/** Creates the file, and then is all its writers. */
const editorsOf =
  (file: RecordFile): Actor =>
  async (run, { name, dice }) => {
    const { path } = file;
    for (const column of COLUMNS) run.awaited.add(`${name}-${column}`);
    const project = run.client(run.deployment.adminToken, dice);
    const create = () => project.write(path, file.print(firstRows(file)), { message: name });
    let created: Outcome;
    while (!created) created = await run.amongOthers(create).catch(unlessCollected);
    const { seq } = created;
    run.history.record({ id: name, door: "api", logs: [], records: { path }, outcome: "acknowledged", seq });
    const edit = (column: Column) =>
      editColumn(run, { name: `${name}-${column}`, dice: dice.fork(column) }, file, column);
    await Promise.all(COLUMNS.map(edit));
  };

export const RECORD_EDITORS = Object.fromEntries(
  RECORD_FILES.map((file) => [file.path.replace(/\W/g, "-"), editorsOf(file)]),
);
