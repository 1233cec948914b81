import { mapInTurns } from "../../collections/turns.ts";
import { withRenames } from "../../merge/diff/renames.ts";
import { CairnError, firstFew } from "../../model/errors.ts";
import { foldersAbove, withinAny } from "../../model/paths.ts";
import { Past } from "../history/past.ts";
import type { ProjectView } from "../read/view.ts";
import { type Content, readContent } from "./content.ts";
import { asWritten, usableBase } from "./landing.ts";
import type { StoredProposal } from "./store.ts";

/** The files at or inside the named paths. A move is taken whole. */
export async function chosenContent(
  view: ProjectView,
  proposal: StoredProposal,
  named?: string[],
): Promise<Content> {
  const content = await readContent(view.project, proposal);
  if (!named) return content;
  const moves = await movesSince(view, proposal, content);
  const known = withFolders([...proposal.paths, ...moves.values()]);
  const unknown = named.filter((path) => !known.has(path)).map((path) => JSON.stringify(path));
  if (unknown.length > 0) {
    throw new CairnError("not-found", `Nothing of proposal ${proposal.id} waits at ${firstFew(unknown)}.`, {
      hint: `Its paths are ${firstFew(proposal.paths, 10)}.`,
    });
  }
  const isNamed = withinAny(named);
  const { differences, blobs } = asWritten(view, content);
  const pairs = (await withRenames(differences, blobs)).map(({ path, from = path }) => [path, from]);
  const chosen = new Set(
    pairs.filter((names) => names.some((path) => isNamed(path) || isNamed(moves.get(path) ?? path))).flat(),
  );
  return { ...content, files: content.files.filter(({ path }) => chosen.has(path)) };
}

/** The new names of those of its files that others have moved. The diff shows them there. */
async function movesSince(
  view: ProjectView,
  proposal: StoredProposal,
  { files }: Content,
): Promise<Map<string, string>> {
  const base = await usableBase(view, proposal);
  const gone = await mapInTurns(files, async ({ path, before }) =>
    before && !(await view.file(path)) ? [path] : [],
  );
  const wanted = new Set(gone.flat());
  if (base === undefined || wanted.size === 0) return new Map();
  const alterations = await new Past(view).alterations(base, view.seq);
  return new Map(alterations.flatMap(({ from, path }) => (from && wanted.has(from) ? [[from, path]] : [])));
}

/** Every name by which one of these files can be chosen. */
export function withFolders(paths: string[]): Set<string> {
  return new Set(paths.flatMap((path) => ["", ...foldersAbove(path), path]));
}
