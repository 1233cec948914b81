// What a fork and a backup both do. The two projects may be in different storage.
import pMap from "p-map";
import { copyHistory } from "../../git/line.ts";
import { hasCode } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Epoch } from "../../storage/ledger/epoch.ts";
import type { Row } from "../../storage/ledger/ledger.ts";
import { largeFileKey } from "../../storage/objects/object-store.ts";
import type { Project } from "../project.ts";

export const FILES_AT_ONCE = 8;
const ROWS_PER_PAGE = 1000;

export async function copyRepositories(source: Project, target: Project, epochs: Epoch[]): Promise<void> {
  for (const { epoch, commit } of epochs) {
    if (!commit) continue;
    await copyHistory(source.repository(epoch).place, target.repository(epoch), { tip: commit });
    target.repository(epoch).showHead(commit);
  }
}

export async function copyLargeFiles(
  source: Project,
  target: Project,
  files: Iterable<Pointer>,
): Promise<void> {
  const copy = async (file: Pointer) => {
    try {
      const bytes = await source.cell.store.read(largeFileKey(source.id, file.oid));
      await target.cell.store.put(largeFileKey(target.id, file.oid), bytes, file);
    } catch (error) {
      if (!hasCode(error, "not-found", "invalid")) throw error;
      throw new Error(`The large file ${file.oid} is missing or damaged.`, { cause: error });
    }
  };
  await pMap(files, copy, { concurrency: FILES_AT_ONCE });
}

/** A project's rows up to `seq`, a page at a time. Fails at a gap. */
export async function* pagesOf({ cell, id }: Project, seq: number): AsyncGenerator<Row[]> {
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
