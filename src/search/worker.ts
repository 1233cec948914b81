// The program of the search processes.
import { serveParent } from "../jobs/worker-process.ts";
import { find } from "./find/find.ts";
import { grep } from "./grep.ts";
import { addTerms } from "./store/add-terms.ts";
import { readSnapshot, retryOnChange } from "./store/snapshot.ts";
import type { Entry } from "./store/transaction.ts";
import { Writer } from "./store/writer.ts";
import type { FindQuery, GrepQuery } from "./types.ts";

const writers = new Map<string, Writer>();

function writerOf(dir: string): Writer {
  const writer = writers.get(dir) ?? new Writer(dir);
  writers.set(dir, writer);
  return writer;
}

const operations = {
  seq: (dir: string) => writerOf(dir).seq(),
  keys: (dir: string) => writerOf(dir).keys(),
  begin: (dir: string, since: number) => writerOf(dir).begin(since),
  missing: (dir: string, names: string[]) => writerOf(dir).transaction.missing(names),
  put: (dir: string, entries: Entry[]) => writerOf(dir).transaction.put(entries),
  remove: (dir: string, paths: string[]) => writerOf(dir).transaction.remove(paths),
  commit: (dir: string, seq: number) => writerOf(dir).commit(seq),
  rollback: (dir: string) => writerOf(dir).rollback(),
  addTerms: (dir: string) => retryOnChange(() => addTerms(dir)),
  clear: (dir: string) => writerOf(dir).clear(),
  grep: (dir: string, query: GrepQuery & { limit: number }) => retryOnChange(() => grep(dir, query)),
  find: (dir: string, query: FindQuery & { limit: number }) =>
    retryOnChange(() => readSnapshot(dir, (snapshot) => find(snapshot, query)) ?? { results: [] }),
};

export type Operations = typeof operations;

serveParent(operations);
