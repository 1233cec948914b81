import { hash } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { quietly, readText, unlessMissing } from "../../system/files.ts";
import { isRunning, ownProcessMark } from "../../system/process-mark.ts";
import { userFolder } from "../user-folders.ts";

/** A slot is a folder with a checkout and one of these two files. The run that renames `idle` to `taken` has the slot. */
const IDLE = "idle";
const TAKEN = "taken";
const CHECKOUT = "checkout";
/** What `idle` holds when the last run left nothing in the checkout that the server lacks. */
const SPARE = "spare";
const KEPT_MS = 30 * 24 * 3600 * 1000;

export interface RunFolder {
  /** What the command may write. */
  dir: string;
  /** The run's own files, beside the checkout. */
  slot: string;
  warm: boolean;
}

/** Unsaved work may lie here, so it is in the user's state folder, not in the cache. */
function runsFolder(): string {
  return join(userFolder("state"), "runs");
}

/** The folder with the slots of one project and one writer. No other writer is ever given them. */
export function poolOf(project: string, writer: unknown): string {
  const pool = join(runsFolder(), `${project}-${hash("sha256", JSON.stringify(writer)).slice(0, 16)}`);
  mkdirSync(pool, { recursive: true, mode: 0o700 });
  return realpathSync(pool);
}

export function takeWarmFolder(pool: string): RunFolder | undefined {
  const slot = entriesOf(pool).find(take);
  return slot === undefined ? undefined : occupy(slot, true);
}

export function makeFolder(pool: string): RunFolder {
  return occupy(mkdtempSync(`${pool}/`), false);
}

/** Offers the folder to the writer's next run. One that is never released is neither used again nor removed. */
export function release({ slot }: RunFolder, { isSpare }: { isSpare: boolean }): void {
  writeFileSync(join(slot, TAKEN), isSpare ? SPARE : "");
  renameSync(join(slot, TAKEN), join(slot, IDLE));
}

/** Removes the folders that hold no work of their own, and that nothing has touched for a month. */
export function pruneFolders(): void {
  const isOld = (path: string) => Date.now() - lstatSync(path).mtimeMs > KEPT_MS;
  for (const slot of entriesOf(runsFolder()).flatMap(entriesOf)) {
    quietly(() => {
      const [mark, dir] = [join(slot, IDLE), join(slot, CHECKOUT)];
      if (readText(mark) !== SPARE || !isOld(mark) || hasOwnGitWork(dir)) return;
      if (!isUntouchedSince(dir, lstatSync(mark).mtimeMs)) return;
      if (take(slot)) rmSync(slot, { recursive: true, force: true });
    });
  }
}

/** Only for a folder that no command has ever run in. */
export function discard({ slot }: RunFolder): void {
  rmSync(slot, { recursive: true, force: true });
}

/** The checkouts of runs that ended without saving everything. */
export function unsavedFolders(pools = entriesOf(runsFolder())): string[] {
  return pools
    .flatMap(entriesOf)
    .filter((slot) => {
      const owner = readText(join(slot, TAKEN));
      return owner && !isRunning(owner);
    })
    .map((slot) => join(slot, CHECKOUT))
    .filter((dir) => existsSync(dir));
}

function take(slot: string): boolean {
  const rename = () => {
    renameSync(join(slot, IDLE), join(slot, TAKEN));
    return true;
  };
  return unlessMissing(rename) ?? false;
}

/** Read from files alone: Git would obey whatever the command left in `.git/config`. */
function hasOwnGitWork(dir: string): boolean {
  const logs = join(dir, ".git/logs/refs");
  return (
    existsSync(join(logs, "stash")) || entriesOf(join(logs, "heads")).some((log) => basename(log) !== "main")
  );
}

function isUntouchedSince(path: string, timeMs: number): boolean {
  const stats = lstatSync(path);
  if (stats.mtimeMs > timeMs) return false;
  return !stats.isDirectory() || entriesOf(path).every((inner) => isUntouchedSince(inner, timeMs));
}

function occupy(slot: string, warm: boolean): RunFolder {
  writeFileSync(join(slot, TAKEN), ownProcessMark());
  mkdirSync(join(slot, CHECKOUT), { recursive: true });
  return { slot, dir: join(slot, CHECKOUT), warm };
}

function entriesOf(folder: string): string[] {
  return (unlessMissing(() => readdirSync(folder).sort()) ?? []).map((name) => join(folder, name));
}
