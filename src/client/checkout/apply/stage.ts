import {
  type BigIntStats,
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import pMap from "p-map";
import { type Pointer, parsePointer } from "../../../model/pointer.ts";
import { EXECUTABLE, SYMLINK, type Version } from "../../../model/version.ts";
import { crashPoint } from "../../../system/crash-point.ts";
import { statOf } from "../../folder/disk.ts";
import type { Workspace } from "../state/workspace.ts";
import { Swapper } from "./swap.ts";

/** A file to make ready beside the work tree, from where one rename puts it in place. */
interface FileToStage {
  /** Where it is to go, for an error to name. */
  path?: string;
  version: Version;
  /** If it is a large file, whether to write its real bytes instead of its pointer. */
  real?: boolean;
  /** A working file that holds those real bytes already. */
  copyOf?: string;
  /** A working file that is probably an earlier version, so that only the difference is fetched. */
  similar?: string;
  /** Called in place of failing, if the server's copy is damaged. The file is then not staged. */
  onDamaged?: () => void;
}

/**
 * Replaces working files without a journal, which suits only changes that leave every base as it is.
 * A file whose fingerprint is no longer `expected` is left alone. Returns those that were replaced.
 */
export async function replaceFiles<File extends FileToStage & { path: string; expected: string | null }>(
  workspace: Workspace,
  files: File[],
): Promise<(File & { stats?: BigIntStats })[]> {
  if (files.length === 0) return [];
  const { root, unflushed } = workspace;
  await stageFiles(workspace, files);
  await unflushed.flush();
  crashPoint("download:staged");
  const swapper = new Swapper(workspace);
  const replaced = files.flatMap((file, index) => {
    const staged = stagedFile(workspace, index);
    if (!statOf(staged) || swapper.put(file.path, file.expected, staged) !== "done") return [];
    unflushed.addName(root, file.path);
    return { ...file, stats: statOf(join(root, file.path)) };
  });
  await swapper.finish();
  await unflushed.flush();
  clearStage(workspace);
  return replaced;
}

/**
 * Empties the stage, and writes each file there under its position in the list.
 * `workspace.unflushed` must be flushed before one of them takes a working file's place.
 */
export async function stageFiles(workspace: Workspace, wanted: (FileToStage | null)[]): Promise<void> {
  const stage = clearStage(workspace);
  const downloads: (FileToStage & { file: string; pointer: Pointer })[] = [];
  const stageOne = async (entry: FileToStage | null, index: number) => {
    if (!entry) return;
    const { version, real, copyOf } = entry;
    const file = stagedFile(workspace, index);
    workspace.unflushed.add(file, stage);
    const blob = await workspace.blobs.read(version.oid);
    const pointer = real ? parsePointer(blob) : undefined;
    if (version.mode === SYMLINK) symlinkSync(blob, file);
    else if (!pointer) writeFileSync(file, blob, { mode: version.mode === EXECUTABLE ? 0o777 : 0o666 });
    else if (copyOf === undefined) downloads.push({ ...entry, file, pointer });
    else {
      copyFileSync(join(workspace.root, copyOf), file, constants.COPYFILE_FICLONE);
      finishLargeFile(workspace, file, version);
    }
  };
  await pMap(wanted, stageOne, { concurrency: 64 });
  if (downloads.length === 0) return;

  const dir = workspace.own("downloads");
  const damaged = new Set<string>();
  await workspace.largeFiles.download(
    downloads.map(({ pointer, path, similar }) => ({
      ...pointer,
      path,
      similar: similar && join(workspace.root, similar),
    })),
    dir,
    downloads.every(({ onDamaged }) => onDamaged) ? ({ oid }) => damaged.add(oid) : undefined,
  );
  const firstCopies = new Map<string, string>();
  for (const { file, version, pointer, onDamaged } of downloads) {
    if (damaged.has(pointer.oid)) {
      onDamaged?.();
      continue;
    }
    const first = firstCopies.get(pointer.oid);
    if (first) copyFileSync(first, file, constants.COPYFILE_FICLONE);
    else renameSync(join(dir, pointer.oid), file);
    firstCopies.set(pointer.oid, file);
    finishLargeFile(workspace, file, version);
  }
}

export function stagedFile(workspace: Workspace, stepIndex: number): string {
  return workspace.own(`stage/${stepIndex}`);
}

/** An empty folder for staged files. Whatever an earlier command left there was never put in place. */
export function clearStage(workspace: Workspace): string {
  const dir = workspace.own("stage");
  if (mkdirSync(dir, { recursive: true })) workspace.unflushed.add(dirname(dir));
  for (const name of readdirSync(dir))
    rmSync(join(dir, name), { recursive: true, force: true, maxRetries: 5 });
  return dir;
}

function finishLargeFile({ trustedBefore }: Workspace, file: string, version: Version): void {
  const { mode } = statSync(file);
  chmodSync(file, version.mode === EXECUTABLE ? mode | ((mode & 0o444) >> 2) : mode & ~0o111);
  utimesSync(file, trustedBefore, trustedBefore);
}
