import type { CatchUp } from "../../api/history.ts";
import { actorKey, type Grant } from "../../model/access.ts";
import { MAX_CHANGES_PER_PAGE } from "../../model/change.ts";
import type { Change, ChangePage } from "../../model/schemas/changes.ts";
import type { Project } from "../project.ts";
import type { ProjectView } from "../read/view.ts";

export async function readChanges(
  project: Project,
  since: number,
  limit = MAX_CHANGES_PER_PAGE,
): Promise<ChangePage> {
  const range = { since, limit: Math.min(limit, MAX_CHANGES_PER_PAGE) };
  const changes = await project.cell.ledger.changes(project.id, range);
  const { seq: head } = await project.head();
  const last = changes.at(-1)?.seq ?? head;
  return { changes, head, next: last < head ? last : undefined };
}

/** A page of changes, by default those that this actor has not looked at. */
export async function catchUp(
  project: Project,
  grant: Grant,
  { since, limit }: { since?: number; limit?: number },
): Promise<CatchUp> {
  const cursor = await readCursor(project, grant);
  return { ...(await readChanges(project, since ?? cursor, limit)), cursor };
}

/** The last change that this actor has looked at, in any sandbox. */
export function readCursor(project: Project, grant: Grant): Promise<number> {
  return project.cell.ledger.cursor(project.id, readerName(grant));
}

export async function moveCursor(project: Project, grant: Grant, seq: number): Promise<number> {
  const head = await project.head();
  await project.cell.ledger.moveCursor(project.id, readerName(grant), Math.min(seq, head.seq));
  return readCursor(project, grant);
}

const ACTOR = "actor:";

export function isActorsCursor(reader: string): boolean {
  return reader.startsWith(ACTOR);
}

function readerName({ actor }: Grant): string {
  return ACTOR + actorKey(actor);
}

/** The first change after `base`, up to the view's own, that passes `test`. */
export async function findChange(
  { project, seq }: ProjectView,
  base: number,
  test: (change: Change) => boolean,
): Promise<Change | undefined> {
  for (let since = base; since < seq; since += MAX_CHANGES_PER_PAGE) {
    const limit = Math.min(seq - since, MAX_CHANGES_PER_PAGE);
    const found = (await project.cell.ledger.changes(project.id, { since, limit })).find(test);
    if (found) return found;
  }
  return undefined;
}
