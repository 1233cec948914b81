// Turns a ranked file into a result.
import { readRange } from "../../documents/read-range.ts";
import { roleOfFile } from "../../knowledge/pages/file-role.ts";
import { readFrontMatter } from "../../knowledge/pages/front-matter.ts";
import { loadLayout, type Snapshot } from "../store/snapshot.ts";
import { pageAt, textPath } from "../store/text-files.ts";
import type { FindResult, IndexedFile } from "../types.ts";
import type { Part } from "./analyse.ts";
import { excerpt, type Matching, type Surroundings } from "./excerpt.ts";

const MAX_FRONT_BYTES = 64 * 1024;
/** How far above a passage its table may start. Past that, the table is taken to fill its sheet or file. */
const LOOK_BACK_BYTES = 16 * 1024;
const TOP_BYTES = 2048;

export function resultOf(
  { dir, database }: Snapshot,
  { id, path, name }: IndexedFile,
  parts: Part[],
  { isWiki, ...matching }: Matching & { isWiki?: boolean },
): FindResult["results"][number] {
  const file = textPath(dir, name);
  const front = isWiki && roleOfFile(path) === "page" ? frontOf(file) : undefined;
  const { pages } = loadLayout(database, name);
  const passages = parts.flatMap(([start, end]) => {
    const from = Math.min(Math.max(start, front?.bytes ?? 0), end);
    const body = readRange(file, from, end).toString();
    const lead = front && start === 0 && !body.includes(front.description) ? `${front.description}\n` : "";
    const top = pages.findLast(([offset]) => offset <= start)?.[0] ?? front?.bytes ?? 0;
    const text = excerpt(lead + body, matching, surroundings(file, path, top, from));
    return front && text === "" ? [] : { page: pageAt(pages, start), text };
  });
  const row = database.get<{ title: string | null }>("SELECT title FROM files WHERE id = ?", id);
  return { path, title: front?.title ?? row?.title ?? undefined, passages };
}

/** `top` is where the page or the file starts. */
function surroundings(file: string, path: string, top: number, start: number): Surroundings {
  const read = (from: number, to: number) => readRange(file, from, Math.max(from, to)).toString();
  if (/\.(?:csv|tsv|psv)$/i.test(path))
    return { above: "", header: /^.*[,;\t|].*/m.exec(read(0, TOP_BYTES))?.[0] ?? "" };
  if (start - top <= LOOK_BACK_BYTES + TOP_BYTES) return { above: read(top, start) };
  const wholeLines = read(top, top + TOP_BYTES).replace(/.*$/, "");
  return { above: wholeLines + read(start - LOOK_BACK_BYTES, start).replace(/^.*\n/, "") };
}

/** A wiki page's front matter. */
function frontOf(file: string): { title: string; description: string; bytes: number } | undefined {
  const text = readRange(file, 0, MAX_FRONT_BYTES).toString();
  const { title, description, bodyStart } = readFrontMatter(text);
  return title ? { title, description, bytes: Buffer.byteLength(text.slice(0, bodyStart)) } : undefined;
}
