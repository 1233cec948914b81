import type { FolderEntry, Listing } from "../../api/history.ts";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { joinPath } from "../../model/paths.ts";
import { FOLDER, SYMLINK } from "../../model/version.ts";
import type { ProjectView } from "./view.ts";

interface Match extends FolderEntry {
  /** Lower is better. */
  cost: number;
}

/** Outweighs the length of any path. */
const RANK = 10_000;

/** The files and folders whose path holds every word of `text`, whatever the case and accents. The best come first. */
export async function matchNames(view: ProjectView, text: string, limit: number): Promise<Listing> {
  const words = folded(text)
    .split(/[\s/]+/)
    .filter(Boolean);
  const { foldedNames } = view.project.cell.caches;
  const best: Match[] = [];
  async function search(folder: string, oid: string, missing: string[]) {
    const tree = await view.tree(oid);
    const names = getOrInsert(foldedNames, tree, () => [...tree.keys()].map(folded));
    const inside: Promise<void>[] = [];
    let index = 0;
    for (const [name, { mode, oid }] of tree) {
      const key = names[index++] as string;
      const stillMissing = () => missing.filter((word) => !key.includes(word));
      if (mode === FOLDER) inside.push(search(joinPath(folder, name), oid, stillMissing()));
      if (!missing.every((word) => key.includes(word))) continue;
      const cost = words.reduce((sum, word) => sum + RANK * rankOf(key, word), folder.length + name.length);
      if (cost >= (best[limit - 1]?.cost ?? Infinity)) continue;
      const kind = mode === FOLDER ? "folder" : mode === SYMLINK ? "link" : "file";
      const position = best.findLastIndex((other) => other.cost <= cost) + 1;
      best.splice(position, 0, { path: joinPath(folder, name), kind, cost });
      best.splice(limit);
    }
    await Promise.all(inside);
  }
  await search("", (await view.requireEntry("")).oid, words);
  return { seq: view.seq, entries: best.map(({ path, kind }) => ({ path, kind })) };
}

/** A name that starts with the word beats one that holds it, which beats one whose folder does. */
function rankOf(name: string, word: string): number {
  const at = name.indexOf(word);
  return at < 0 ? 2 : Math.sign(at);
}

function folded(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
