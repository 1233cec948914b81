// What a fork and a backup both do. The two projects may be in different storage.

import pMap from "p-map";
import { copyHistory, isSpread } from "../../git/copy-history.ts";
import { hasCode } from "../../model/errors.ts";
import type { Epoch } from "../../storage/ledger/epoch.ts";
import type { StoredRecord } from "../../storage/ledger/ledger.ts";
import { DamagedFile, type LargeFile, type Problem } from "../content/damage.ts";
import { copierOf } from "../content/sharing/whole-projects.ts";
import { copySmallFiles } from "../content/small-files.ts";
import type { Project } from "../project.ts";
import type { Inventory } from "../read/inventory.ts";

export const FILES_AT_ONCE = 8;
const ROWS_PER_PAGE = 1000;

export async function copyRepositories(source: Project, target: Project, epochs: Epoch[]): Promise<void> {
  for (const { epoch, commit } of epochs) {
    if (!commit) continue;
    const [from, to] = [source.repository(epoch), target.repository(epoch)];
    await copyHistory(from.context, to, { tip: commit, isSpread: isSpread(from) });
    to.writeMainRef(commit);
  }
}

/** A large file whose stored bytes cannot be used. */
export interface LostFile {
  path: string;
  oid: string;
  cause: Problem;
}

export function describeLost({ path, oid, cause }: LostFile): string {
  return `${JSON.stringify(path)} is ${cause} (the large file ${oid})`;
}

/** Calls `use` for each large file. Returns those whose bytes it could not read. */
export async function withEachLargeFile(
  files: Iterable<Required<LargeFile>>,
  use: (file: LargeFile) => Promise<void>,
): Promise<LostFile[]> {
  const attempt = async (file: Required<LargeFile>): Promise<LostFile[]> => {
    try {
      await use(file);
      return [];
    } catch (error) {
      if (!hasCode(error, "not-found", "damaged")) throw error;
      const cause = error instanceof DamagedFile ? error.problem : "missing";
      return [{ path: file.path, oid: file.oid, cause }];
    }
  };
  return (await pMap(files, attempt, { concurrency: FILES_AT_ONCE })).flat();
}

/** A file that several lists hold is named as in the last. */
export async function copyLargeFiles(
  source: Project,
  target: Project,
  ...lists: Pick<Inventory, "largeFiles">[]
) {
  const largeFiles = new Map(lists.flatMap((list) => [...list.largeFiles]));
  const others = await copySmallFiles(source, target, [...largeFiles.values()]);
  if (others.length === 0) return [];
  return withEachLargeFile(others, await copierOf(source, target, largeFiles));
}

/** A project's rows up to `seq`, a page at a time. Fails at a gap. */
export async function* pagesOf({ cell, id }: Project, seq: number): AsyncGenerator<StoredRecord[]> {
  for (let since = 0; since < seq; since += ROWS_PER_PAGE) {
    const limit = Math.min(ROWS_PER_PAGE, seq - since);
    const rows = await cell.ledger.rows(id, { since, limit });
    for (let index = 0; index < limit; index++) {
      const expected = since + index + 1;
      if (rows[index]?.change.seq !== expected) throw new Error(`The ledger lacks change ${expected}.`);
    }
    yield rows;
  }
}
