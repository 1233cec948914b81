import { unreachable } from "../../git/fetch.ts";
import type { Quarantine } from "../../git/quarantine.ts";
import { Snapshot } from "../../git/snapshot.ts";
import { contractError } from "../../model/contract.ts";
import type { CairnError, Violation } from "../../model/errors.ts";
import { nameOrModeViolation } from "../../model/file-rules.ts";
import type { Difference } from "../../model/version.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import type { Project } from "../project.ts";
import { pushRefusal } from "./push-advice.ts";

export interface PushedCommit {
  id: string;
  message: string;
  differences: Difference[];
}

const MAX_COMMITS = 20_000;
const MESSAGE_CHARS_PER_ENTRY = 200;
/** For a commit, a tree, or the one blob that may be over `maxTextBytes`: the root `.gitattributes`. */
export const MAX_OBJECT_BYTES = 64 * 1024 ** 2;
export const REBASE = "Run `git pull --rebase`, then push again.";

/** The pushed commits, oldest first, provided that each object they use is in the pack or in the history already. */
export async function readPushedCommits(
  project: Project,
  head: Head,
  quarantine: Quarantine,
  tip: string,
): Promise<PushedCommit[]> {
  const { objects, carried } = quarantine;
  const infos = new Map(
    await Promise.all([...carried].map(async (oid) => [oid, await objects.info(oid)] as const)),
  );
  if ([...infos.values()].some(({ type, size }) => type !== "blob" && size > MAX_OBJECT_BYTES))
    throw refuse("object-size", "a commit or folder is too large");

  const commits = [];
  const used = new Set<string>();
  const held = new Set<string>();
  // A tiny pack can describe any number of files. This is room to move every file of a full project.
  const maxEntries = 3 * Math.max(head.contract.maxFiles, head.usage.files, 50_000);
  let spent = 0;
  let parent = await project.snapshot(head);
  for (const id of await lineOfCommits(quarantine, head.commit, tip)) {
    const { tree, message } = await objects.commit(id);
    const snapshot = new Snapshot(objects, id, tree);
    const { files, newTrees } = await snapshot.changesSince(parent, maxEntries);
    spent += files.length + message.length / MESSAGE_CHARS_PER_ENTRY;
    if (spent > maxEntries)
      throw refuse("push-size", "the commits change too much for one push", "Push in parts.");
    for (const oid of newTrees) used.add(oid);
    for (const difference of files) {
      const { before, after } = difference;
      if (before && !used.has(before.oid)) held.add(before.oid);
      if (after && !nameOrModeViolation(difference, head.contract)) used.add(after.oid);
      if (after && (infos.get(after.oid)?.size ?? 0) > MAX_OBJECT_BYTES)
        throw pushRefusal([tooLarge(difference.path)]);
    }
    commits.push({ id, message, differences: files });
    parent = snapshot;
  }
  const named = [...used].filter((oid) => !carried.has(oid) && !held.has(oid));
  if ((await unreachable(project.repository(head.epoch), head.commit, named)).length > 0) {
    throw refuse("history", "the push uses objects that it does not carry", REBASE);
  }
  return commits;
}

/** The ids after `base` up to `tip`, oldest first. */
async function lineOfCommits(
  { objects, carried }: Quarantine,
  base: string | null,
  tip: string,
): Promise<string[]> {
  const ids = [];
  for (let id: string | null = tip; id !== base; ) {
    if (id === null || !carried.has(id) || (await objects.info(id)).type !== "commit")
      throw refuse("history", "the push does not continue from the head", REBASE);
    if (ids.push(id) > MAX_COMMITS)
      throw refuse("history", `a push may have ${MAX_COMMITS} commits`, "Push in parts.");
    const { parents }: { parents: string[] } = await objects.commit(id);
    if (parents.length > 1) throw refuse("history", "history is one line, with no merge commits", REBASE);
    id = parents[0] ?? null;
  }
  return ids.reverse();
}

function tooLarge(path: string): Violation {
  return { path, rule: "maxTextBytes", detail: "a file of this size belongs in LFS" };
}

function refuse(rule: string, detail: string, hint = "Make it smaller, then push again."): CairnError {
  return contractError([{ path: "", rule, detail }], hint);
}
