import { realpathSync } from "node:fs";
import { roleOfFile } from "../../knowledge/pages/file-role.ts";
import { MAX_CHANGE_BYTES } from "../../model/change.ts";
import { CairnError } from "../../model/errors.ts";
import type { FileChange } from "../../model/schemas/changes.ts";
import type { ProjectKind } from "../../model/schemas/contract.ts";
import { unlessMissing } from "../../system/files.ts";
import { statOf } from "../folder/disk.ts";
import {
  describeMarker,
  type LocalEdit,
  markersOfFile,
  OBSTACLES,
  toFileChanges,
  whyNotSavable,
} from "../folder/local-edit.ts";
import { readLocal } from "../folder/local-file.ts";
import { halfWritten } from "../folder/open-files.ts";
import type { Skipped } from "../folder/skip-rules.ts";
import { walk } from "../folder/walk.ts";
import { adapted, NOT_A_PAGE, suggestAdapting, withOriginalLineNumbers } from "../knowledge/adapt.ts";
import type { Cairn } from "../sdk/cairn.ts";
import { LargeFiles, type OnProgress } from "../sdk/large-files.ts";
import type { ProjectClient } from "../sdk/project-client.ts";

export interface CreatedProject {
  name: string;
  seq: number;
  skipped: Skipped[];
}

interface FolderOptions {
  name: string;
  dir: string;
  kind?: ProjectKind;
  /** For a knowledge project: adds the title and description that a note lacks, and leaves out what is no page. */
  adapt?: boolean;
  onProgress?: OnProgress;
}

/** Creates a project whose first change is a folder's files. The folder is only read. If that fails, no project is left. */
export async function createFrom(cairn: Cairn, options: FolderOptions): Promise<CreatedProject> {
  const { name, dir, kind } = options;
  const root = unlessMissing(() => realpathSync(dir));
  if (!root || !statOf(root)?.isDirectory()) {
    throw new CairnError("not-found", `${dir} is not a folder.`, {
      hint: "Give --from the folder that holds the files.",
    });
  }
  const project = await cairn.createProject(name, { kind });
  try {
    return { name, ...(await submitFolder(project, root, options)) };
  } catch (error) {
    const isUntouched = await project.state().then(
      ({ seq }) => seq === 0,
      () => false,
    );
    if (isUntouched) await project.delete({ now: true }).catch(() => {});
    throw options.adapt ? error : suggestAdapting(error);
  }
}

async function submitFolder(project: ProjectClient, root: string, { adapt, onProgress }: FolderOptions) {
  const contract = await project.contract();
  const { added, skipped } = walk(root);
  const edits: LocalEdit[] = [];
  for (const path of added) {
    const mine = await readLocal(root, path, contract);
    const reason =
      typeof mine === "string" ? OBSTACLES[mine] : mine && whyNotSavable(path, mine, contract)?.detail;
    const [marker] = typeof mine === "object" ? markersOfFile(root, path, mine) : [];
    if (reason) skipped.push({ path, reason });
    else if (marker) skipped.push({ path, reason: describeMarker(marker) });
    else if (adapt && !roleOfFile(path)) skipped.push({ path, reason: NOT_A_PAGE });
    else if (typeof mine === "object") edits.push({ path, mine });
  }
  const busy = halfWritten(root, edits);
  for (const path of busy) skipped.push({ path, reason: OBSTACLES["being-written"] });
  const whole = edits.filter(({ path }) => !busy.has(path));
  const { files, uploads } = toFileChanges(root, whole, contract);
  await new LargeFiles(project, onProgress).upload(uploads);
  let seq = 0;
  for (const part of splitIntoRequests(adapt ? files.map(adapted) : files)) {
    ({ seq } = await project
      .commit({ message: "Add the first files", files: part })
      .catch((error) => Promise.reject(adapt ? withOriginalLineNumbers(error, files) : error)));
  }
  return { seq, skipped };
}

/** One change, unless the text is more than one request may carry. */
export function* splitIntoRequests(files: FileChange[]): Generator<FileChange[]> {
  let part: FileChange[] = [];
  let size = 0;
  for (const file of files) {
    const fileSize = Buffer.byteLength(JSON.stringify(file)) + 1;
    if (size + fileSize > MAX_CHANGE_BYTES - 1024) {
      yield part;
      part = [];
      size = 0;
    }
    part.push(file);
    size += fileSize;
  }
  if (part.length > 0) yield part;
}
