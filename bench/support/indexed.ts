import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";

/** How many files a server's only index holds, and how many of them have their terms. */
export function indexed(server: { data: string }): { copied: number; analysed: number } {
  const folder = join(server.data, "cache/search");
  try {
    const [id = ""] = existsSync(folder) ? readdirSync(folder) : [];
    const database = new Database(join(folder, id, "index.db"));
    const sql =
      "SELECT (SELECT count(*) FROM files) AS copied, count(*) AS lacking FROM files WHERE terms IS NULL";
    const { copied, lacking } = database.prepare(sql).get();
    return { copied, analysed: copied - lacking };
  } catch {
    return { copied: 0, analysed: 0 };
  }
}
