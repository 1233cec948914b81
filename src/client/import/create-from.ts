import { realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { roleOfFile } from "../../knowledge/pages/file-role.ts";
import { MAX_CHANGE_SET_BYTES } from "../../model/change.ts";
import { CairnError } from "../../model/errors.ts";
import type { FileChange, Receipt } from "../../model/schemas/changes.ts";
import type { Contract, ProjectKind } from "../../model/schemas/contract.ts";
import { unlessMissing } from "../../system/files.ts";
import { Spool } from "../../system/spool.ts";
import { statOf } from "../folder/disk.ts";
import { decoded, FileEntries } from "../folder/file-entries.ts";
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
import { type FileEntry, isEncoded } from "../sdk/http/json-body.ts";
import { LargeFiles, type OnProgress } from "../sdk/large-files.ts";
import type { ProjectClient } from "../sdk/project-client.ts";

const BATCH_FILES = 2000;
const BATCH_BYTES = 16 * 1024 ** 2;
/** Room for all of a request but its files. */
const MAX_MESSAGE_BYTES = 1024 ** 2;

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
  const spool = new Spool(tmpdir());
  try {
    return { name, ...(await submitFolder(project, root, spool, options)) };
  } catch (error) {
    const isUntouched = await project.state().then(
      ({ seq }) => seq === 0,
      () => false,
    );
    if (isUntouched) await project.delete({ now: true }).catch(() => {});
    throw options.adapt ? error : suggestAdapting(error);
  } finally {
    spool.close();
  }
}

/** The files are read a batch at a time, and wait in `spool`. */
async function submitFolder(
  project: ProjectClient,
  root: string,
  spool: Spool,
  { adapt, onProgress }: FolderOptions,
) {
  const contract = await project.contract();
  const { added, skipped } = walk(root);
  const [files, originals] = [new FileEntries(spool), new FileEntries(spool)];
  const take = (file: FileChange) => {
    files.add(adapt ? adapted(file) : file);
    if (adapt) originals.add(file);
  };
  const uploads = [];
  for await (const edits of readInBatches(root, added, { contract, adapt, skipped }))
    uploads.push(...(await toFileChanges(root, edits, contract, take)));
  await new LargeFiles(project, onProgress).upload(uploads);
  const originalOf = (path: string) => originals.all.filter((file) => file.path === path).map(decoded)[0];
  let seq = 0;
  for (const part of splitIntoRequests(files.all)) {
    const request = {
      ...project.requestFor("commit"),
      json: { message: "Add the first files", files: part },
    };
    ({ seq } = await project.connection
      .json<Receipt>(request)
      .catch((error) => Promise.reject(adapt ? withOriginalLineNumbers(error, originalOf) : error)));
  }
  return { seq, skipped };
}

/** The files that can be saved. The others are added to `skipped`. */
async function* readInBatches(
  root: string,
  paths: string[],
  { contract, adapt, skipped }: { contract: Contract; adapt?: boolean; skipped: Skipped[] },
): AsyncGenerator<LocalEdit[]> {
  let edits: LocalEdit[] = [];
  let bytes = 0;
  for (const [index, path] of paths.entries()) {
    const mine = await readLocal(root, path, contract);
    const reason =
      typeof mine === "string" ? OBSTACLES[mine] : mine && whyNotSavable(path, mine, contract)?.detail;
    const [marker] = typeof mine === "object" ? markersOfFile(root, path, mine) : [];
    if (reason) skipped.push({ path, reason });
    else if (marker) skipped.push({ path, reason: describeMarker(marker) });
    else if (adapt && !roleOfFile(path)) skipped.push({ path, reason: NOT_A_PAGE });
    else if (typeof mine === "object") {
      edits.push({ path, mine });
      bytes += mine.start.length;
    }
    if (edits.length < BATCH_FILES && bytes < BATCH_BYTES && index < paths.length - 1) continue;
    const busy = halfWritten(root, edits);
    for (const path of busy) skipped.push({ path, reason: OBSTACLES["being-written"] });
    yield edits.filter(({ path }) => !busy.has(path));
    [edits, bytes] = [[], 0];
  }
}

/** One change, unless the text is more than one request may carry. */
export function* splitIntoRequests<File extends FileEntry>(files: File[]): Generator<File[]> {
  let part: File[] = [];
  let size = 0;
  for (const file of files) {
    const fileSize = (isEncoded(file) ? file.length : Buffer.byteLength(JSON.stringify(file))) + 1;
    if (size + fileSize > MAX_CHANGE_SET_BYTES - MAX_MESSAGE_BYTES) {
      yield part;
      part = [];
      size = 0;
    }
    part.push(file);
    size += fileSize;
  }
  if (part.length > 0) yield part;
}
