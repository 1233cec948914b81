// The program of the search processes.
import { getOrInsert } from "../collections/get-or-insert.ts";
import type { Document } from "../documents/sources.ts";
import { serveParent } from "../jobs/worker-process.ts";
import { find } from "./find/find.ts";
import { grep } from "./grep/grep.ts";
import { addTerms } from "./store/add-terms.ts";
import { listBundles } from "./store/bundles.ts";
import { OpenIndexes } from "./store/database.ts";
import { loadLayout, readSnapshot, retryOnChange } from "./store/snapshot.ts";
import { textPath } from "./store/text-files.ts";
import type { FileToIndex } from "./store/transaction.ts";
import { Writer } from "./store/writer.ts";
import type { FindQuery, GrepQuery, Position } from "./types.ts";

function operations() {
  const indexes = new OpenIndexes();
  const writers = new Map<string, Writer>();
  const writerOf = (dir: string) => getOrInsert(writers, dir, () => new Writer(indexes, dir));
  const textsOf = (dir: string) => ({
    folder: textPath(dir),
    files: [],
    ...readSnapshot(indexes, dir, ({ files, database }) => ({ files, bundles: listBundles(database) })),
    layoutOf: (name: string) => loadLayout(indexes.connect(dir), name),
  });
  return {
    swept: () => [...writers].filter(([, { swept }]) => swept).map(([dir]) => dir),
    markSwept(dirs: string[]) {
      for (const dir of dirs) writerOf(dir).swept = true;
    },
    position: (dir: string) => writerOf(dir).position(),
    keys: (dir: string, after: string, limit: number) => writerOf(dir).keys(after, limit),
    documents: (dir: string, after: string, limit: number) => writerOf(dir).documents(after, limit),
    begin: (dir: string, since: number) => writerOf(dir).begin(since),
    missing: (dir: string, names: string[]) => writerOf(dir).transaction.missing(names),
    put: (dir: string, entries: FileToIndex[]) => writerOf(dir).transaction.put(entries),
    remove: (dir: string, paths: string[]) => writerOf(dir).transaction.remove(paths),
    addDocuments: (dir: string, documents: Document[]) => writerOf(dir).transaction.addDocuments(documents),
    commit: (dir: string, position: Position) => writerOf(dir).commit(position),
    rollback: (dir: string) => writerOf(dir).rollback(),
    addTerms: (dir: string) =>
      retryOnChange(() => addTerms(indexes, dir)).catch((error) => {
        // It may have left bundles that the index does not list.
        writerOf(dir).swept = false;
        throw error;
      }),
    clear: (dir: string) => writerOf(dir).clear(),
    prepare: (dir: string) => void textsOf(dir),
    grep: (dir: string, query: GrepQuery & { limit: number }) =>
      retryOnChange(() => grep(textsOf(dir), query)),
    find: (dir: string, query: FindQuery & { limit: number }) =>
      retryOnChange(() => readSnapshot(indexes, dir, (snapshot) => find(snapshot, query)) ?? { results: [] }),
  };
}

export type Operations = ReturnType<typeof operations>;

serveParent(operations());
