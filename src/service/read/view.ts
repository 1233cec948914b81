import { CairnError } from "../../model/errors.ts";
import type { Project } from "../project.ts";

/** A file or folder at a seq, by default the head. */
export async function entryAt(project: Project, path: string, at?: number) {
  const head = await project.head();
  const seq = at ?? head.seq;
  const snapshot = await project.snapshot(head, seq);
  const entry = await snapshot.entry(path);
  if (!entry) throw noSuchPath(path, seq);
  return { seq, snapshot, entry };
}

export function noSuchPath(path: string, seq: number): CairnError {
  return new CairnError("not-found", `There is no file or folder ${JSON.stringify(path)} at change ${seq}.`, {
    hint: "Letter case counts. `cairn ls --at SEQ` lists what was there, and `cairn log PATH` when it changed.",
  });
}
