import type { Version } from "../model/version.ts";

/** A version that a commit gave to a file. */
export interface CommittedChange {
  commit: string;
  path: string;
  before: Version | undefined;
  version: Version;
}

const COMMIT_OR_CHANGE = /(\w{40})\0|:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g;

/** Reads what `git diff-tree -r -z --no-renames` prints. A deletion has no `version`. */
export function* changesIn(output: Buffer) {
  const side = (mode = "", oid = "") => (Number(mode) === 0 ? undefined : { mode, oid });
  let commit = "";
  for (const [, id, oldMode, mode, oldOid, oid, path = ""] of output.toString().matchAll(COMMIT_OR_CHANGE)) {
    if (id) commit = id;
    else yield { commit, path, before: side(oldMode, oldOid), version: side(mode, oid) };
  }
}
