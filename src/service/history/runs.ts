import { actorKey } from "../../model/access.ts";
import { describeRunId } from "../../model/describe.ts";
import { CairnError, firstFew } from "../../model/errors.ts";
import { shellQuoted } from "../../system/shell.ts";
import { MARKS, type Timeline } from "./timeline.ts";

export const MAX_RUN_CHANGES = 10_000;

interface RunQuery {
  run: string;
  actor?: string;
}

/** A run belongs to its actor. `meant` is the caller, if it has a run of this name, and otherwise every matching actor. */
export async function ownersMeant(timeline: Timeline, { run, actor }: RunQuery) {
  const all = await timeline.ownersOf(run);
  const named = actor === undefined ? all : ownersCalled(actor, all);
  const { grant } = timeline.past.view;
  const own = grant && actorKey(grant.actor);
  return { all, meant: own && named.includes(own) ? [own] : named };
}

/** The changes of one run, newest first. */
export async function changesOfRun(timeline: Timeline, query: RunQuery): Promise<number[]> {
  const { run, actor } = query;
  const { all, meant } = await ownersMeant(timeline, query);
  const words = describeRunId(run);
  if (meant.length === 0) {
    const whose = actor === undefined ? "" : ` of ${JSON.stringify(actor)}`;
    throw new CairnError("not-found", `No change${whose} belongs to ${words}.`, {
      hint:
        all.length > 0
          ? chooseAmong(all)
          : "Run `cairn changes --summary --since 0` to list the latest runs.",
    });
  }
  if (meant.length > 1)
    throw new CairnError("invalid", `${meant.length} actors each have a ${words}.`, {
      hint: chooseAmong(meant),
    });
  const hits = await timeline.find({ run, owner: meant[0] }, MAX_RUN_CHANGES + 1);
  if (hits.length > MAX_RUN_CHANGES) {
    throw new CairnError("invalid", `More than ${MAX_RUN_CHANGES} changes belong to ${words}.`, {
      hint: "Run `cairn restore PATH --at SEQ` on what it touched.",
    });
  }
  return hits.map(({ seq }) => seq);
}

/** By key where one fits, and otherwise by name. Letter case counts only where it tells two apart. */
function ownersCalled(actor: string, owners: string[]): string[] {
  const isLike = (text: string) => MARKS.actor(text) === MARKS.actor(actor);
  const tests = [
    (key: string) => key === actor,
    isLike,
    (key: string) => nameIn(key) === actor,
    (key: string) => isLike(nameIn(key)),
  ];
  return tests.map((test) => owners.filter(test)).find((found) => found.length > 0) ?? [];
}

function nameIn(key: string): string {
  return key.slice(key.lastIndexOf("/") + 1);
}

function chooseAmong(owners: string[]): string {
  return `Add --actor with one of ${firstFew(owners.map(shellQuoted), 10)}.`;
}
