import type { Label } from "../api/labels.ts";
import { actorKey, type Grant } from "../model/access.ts";
import { CairnError } from "../model/errors.ts";
import { foldName } from "../model/paths.ts";
import { type Database, inBatches } from "../storage/database.ts";
import { insert, insertIfAbsent } from "../storage/inserts.ts";
import { firstSeqOf } from "../storage/ledger/epoch.ts";
import type { Tables } from "../storage/tables.ts";
import { updateMaintenanceState } from "./compaction/maintenance-state.ts";
import type { DerivedStore } from "./derived-stores.ts";
import type { Project } from "./project.ts";
import { openView } from "./read/view.ts";

const MAX_LABELS = 1000;

/** Names for changes. Letter case does not tell two apart. */
export class Labels implements DerivedStore {
  constructor(private readonly database: Database) {}

  /** Adding a label to the change that it names already does nothing. */
  async add(project: Project, { actor }: Grant, name: string, at?: number): Promise<Label> {
    const { seq } = await openView({ project }, at);
    if (seq === 0)
      throw new CairnError("invalid", "There is no change to label yet.", {
        hint: "Submit some files first.",
      });
    const label = await project.cell.events.transact(project.id, async (transaction, emit) => {
      const all = await labelsOf(transaction, project.id).execute();
      const taken = all.find(({ name_key }) => name_key === foldName(name));
      if (taken?.seq === seq) return taken;
      if (taken) throw nameTaken(taken);
      if (all.length >= MAX_LABELS) {
        throw new CairnError("invalid", `A project may have ${MAX_LABELS} labels.`, {
          hint: "Run `cairn label remove NAME` first.",
        });
      }
      const row = { project: project.id, name_key: foldName(name), name, seq, time: Date.now() };
      await insert(transaction, "labels", { ...row, actor: JSON.stringify(actor) });
      await emit({ type: "label.added", actor, subject: name, at: seq });
      return { ...row, actor: JSON.stringify(actor) };
    });
    if (seq < firstSeqOf(await project.head())) {
      // A sweep that has not seen this label now loses its compare-and-swap. One may have won just before.
      await updateMaintenanceState(project, () => ({}));
      await openView({ project }, seq).catch(async (error) => {
        if (CairnError.from(error).code === "not-found") await this.remove(project, { actor }, name);
        throw error;
      });
    }
    return describe(label);
  }

  async list(project: string): Promise<Label[]> {
    return (
      await labelsOf(this.database, project).orderBy("seq", "desc").orderBy("time", "desc").execute()
    ).map(describe);
  }

  async get(project: string, name: string): Promise<Label> {
    return describe(await requireLabel(this.database, project, name));
  }

  async remove(project: Project, { actor }: Pick<Grant, "actor">, name: string): Promise<Label> {
    const label = await this.get(project.id, name);
    if (actor.kind === "agent" && actorKey(actor) !== actorKey(label.actor)) {
      throw new CairnError(
        "forbidden",
        `${label.actor.name} added ${label.name}, and an agent may remove only its own labels.`,
        {
          hint: "Ask a person who may write.",
        },
      );
    }
    // The removal may be a slip, so the files that only the label kept get the grace period.
    if (label.seq < firstSeqOf(await project.head()))
      await updateMaintenanceState(project, () => ({ shortenedAtMs: Date.now() }));
    await project.cell.events.transact(project.id, async (transaction, emit) => {
      const row = { project: project.id, name_key: foldName(name), time: Date.parse(label.time) };
      const removal = transaction.deleteFrom("labels").where((where) => where.and(row));
      if ((await removal.executeTakeFirstOrThrow()).numDeletedRows > 0n)
        await emit({ type: "label.removed", actor, subject: label.name, at: label.seq });
    });
    return label;
  }

  async keptSeqs(project: string): Promise<number[]> {
    return (await this.list(project)).map(({ seq }) => seq);
  }

  async fork(fromId: string, project: string, _sources: string[], seq: number): Promise<void> {
    const rows = await labelsOf(this.database, fromId).where("seq", "<=", seq).execute();
    for (const batch of inBatches(rows))
      await insertIfAbsent(
        this.database,
        "labels",
        batch.map((row) => ({ ...row, project })),
      );
  }

  async delete(project: string): Promise<void> {
    await this.database.deleteFrom("labels").where("project", "=", project).execute();
  }
}

function labelsOf(database: Database, project: string) {
  return database.selectFrom("labels").selectAll().where("project", "=", project);
}

async function requireLabel(database: Database, project: string, name: string): Promise<Tables["labels"]> {
  const row = await labelsOf(database, project).where("name_key", "=", foldName(name)).executeTakeFirst();
  if (row) return row;
  throw new CairnError("not-found", `This project has no label ${JSON.stringify(name.slice(0, 100))}.`, {
    hint: "Run `cairn label list`. A seq, or a date such as 2026-01-31, also names a change.",
  });
}

function nameTaken({ name, seq }: Tables["labels"]): CairnError {
  return new CairnError("exists", `The label ${name} names change ${seq} already.`, {
    hint: `A label never moves. Choose another name, or remove it first with \`cairn label remove '${name}'\`.`,
  });
}

function describe({ name, seq, actor, time }: Tables["labels"]): Label {
  return { name, seq, actor: JSON.parse(actor), time: new Date(time).toISOString() };
}
