import { byPath } from "../../model/paths.ts";
import type { Listing, TextForm } from "../types.ts";
import type { Connection } from "./database.ts";

type Row = [number, string, number, string, number, TextForm, number, number];

/** Reads only the rows that `last` lacks, since listing 200,000 files takes most of a second. */
export function listFiles(database: Connection, last?: Listing): Listing {
  const { version = "" } = database.get<{ version: string }>("SELECT version FROM state") ?? {};
  if (last?.version === version) return last;
  const from = last?.firstUnsettled ?? 0;
  const columns =
    "json_array(files.id, path, text, name, size, form, length, iif(files.year, files.year, texts.year))";
  const fresh = database
    .list<Row>(columns, "files JOIN texts ON texts.id = text WHERE files.id >= ?", from)
    .map(([id, path, text, name, size, form, length, year]) => ({
      id,
      path,
      text,
      name,
      size,
      form,
      length,
      year,
    }));
  const remains = new Uint8Array(from);
  for (const id of database.list<number>("id", "files WHERE id < ?", from)) remains[id] = 1;
  const kept = last?.files.filter(({ id }) => remains[id]) ?? [];
  const { firstUnsettled = 0 } =
    database.get<{ firstUnsettled: number }>(
      "SELECT coalesce((SELECT min(id) FROM files WHERE terms IS NULL), (SELECT max(id) + 1 FROM files), 0) AS firstUnsettled",
    ) ?? {};
  return { version, files: kept.concat(fresh).sort(byPath), firstUnsettled };
}
