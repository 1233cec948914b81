import { SourceRepository } from "../../git/source-repository.ts";
import type { ProjectKind } from "../../model/schemas/contract.ts";
import type { Cairn } from "../sdk/cairn.ts";
import type { OnProgress } from "../sdk/large-files.ts";
import type { CreatedProject } from "./create-from.ts";
import { GitImport } from "./git-import.ts";

export interface ImportOptions {
  name: string;
  /** A Git URL, or the path of a repository. */
  source: string;
  /** Makes a change of every commit on the first-parent line, not just of the newest. */
  history?: boolean;
  kind?: ProjectKind;
  onProgress?: OnProgress;
}

/** Creates a project from a Git repository, which is cloned here and only read. If that fails, no project is left. */
export async function createFromGit(cairn: Cairn, options: ImportOptions): Promise<CreatedProject> {
  const { name, kind, history = false } = options;
  const project = await cairn.createProject(name, { kind });
  let source: SourceRepository | undefined;
  let work: GitImport | undefined;
  try {
    source = await SourceRepository.clone(options.source, history);
    work = new GitImport(source, project, await project.contract(), options.onProgress);
    for (const commit of (await source.commits()).slice(history ? 0 : -1)) await work.add(commit);
    return { name, seq: work.seq, skipped: [...work.skipped].map(([path, reason]) => ({ path, reason })) };
  } catch (error) {
    const state = await project.state().catch(() => undefined);
    const holdsOnlyOurs = state?.seq === (work?.changes ?? 0);
    if (holdsOnlyOurs) await project.delete({ now: true }).catch(() => {});
    throw error;
  } finally {
    await source?.remove();
  }
}
