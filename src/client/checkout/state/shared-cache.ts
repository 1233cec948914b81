import { hash } from "node:crypto";
import {
  constants,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import type { Starter } from "../../../api/update.ts";
import { HASH_BYTES, hasValidChecksum, withChecksum } from "../../../git/object-formats.ts";
import { quietly, replaceFile } from "../../../system/files.ts";
import { userFolder } from "../../user-folders.ts";

const UNUSED_AFTER_MS = 14 * 24 * 3600 * 1000;
/** Each ends with the hash of what is before it, because nothing here is flushed to the disk. */
const TEXTS = "sealed-texts";

/**
 * What this user's checkouts of one project have in common, so that a second one moves almost nothing.
 * The server still says what a checkout holds, and to whom. Any of it may vanish, and nothing here throws.
 */
export class SharedCache {
  private readonly dir: string;

  constructor(url: string, project: string) {
    this.dir = join(allProjects(), hash("sha1", `${url} ${project.toLowerCase()}`));
  }

  /** The snapshot whose pack is here. */
  starter(): Starter | undefined {
    const [, seq, tree] =
      this.list("")
        .map((name) => /^(\d+)-(\w+)$/.exec(name))
        .find(Boolean) ?? [];
    return tree ? { seq: Number(seq), tree } : undefined;
  }

  /** Git finds a pack by its index, so that goes last. */
  copyStarter({ seq, tree }: Starter, packDir: string): void {
    const names = this.list(`${seq}-${tree}`).sort().reverse();
    for (const name of names)
      quietly(() => copyWhole(join(this.dir, `${seq}-${tree}`, name), join(packDir, name)));
    quietly(() => utimesSync(this.dir, new Date(), new Date()));
  }

  /** Replaces the earlier one. It copies rather than links, since an agent may damage its checkout's files. */
  keepStarter({ seq, tree }: Starter, files: string[]): void {
    // Checkouts that start together all get the same one.
    if (this.list("").includes(`${seq}-${tree}`)) return;
    quietly(() => {
      forgetUnused();
      mkdirSync(this.dir, { recursive: true, mode: 0o700 });
      for (const name of this.list("")) if (name !== TEXTS) this.remove(name);
      const draft = mkdtempSync(join(this.dir, "draft-"));
      for (const file of files) copyFileSync(file, join(draft, basename(file)), constants.COPYFILE_FICLONE);
      renameSync(draft, join(this.dir, `${seq}-${tree}`));
    });
  }

  textIds(): string[] {
    return this.list(TEXTS);
  }

  copyText(id: string, to: string): boolean {
    const isCopied = quietly(() => {
      const bytes = readFileSync(join(this.dir, TEXTS, basename(id)));
      if (!hasValidChecksum(bytes)) return false;
      writeFileSync(to, bytes.subarray(0, -HASH_BYTES));
      return true;
    });
    if (!isCopied) this.remove(join(TEXTS, basename(id)));
    return isCopied ?? false;
  }

  keepText(id: string, file: string): void {
    quietly(() => {
      mkdirSync(join(this.dir, TEXTS), { recursive: true, mode: 0o700 });
      const bytes = Buffer.concat([readFileSync(file), Buffer.alloc(HASH_BYTES)]);
      replaceFile(join(this.dir, TEXTS, basename(id)), withChecksum(bytes));
    });
  }

  keepOnlyTexts(ids: ReadonlySet<string>): void {
    for (const id of this.textIds()) if (!ids.has(id)) this.remove(join(TEXTS, id));
  }

  clear(): void {
    this.remove("");
  }

  private list(folder: string): string[] {
    return quietly(() => readdirSync(join(this.dir, folder))) ?? [];
  }

  private remove(path: string): void {
    quietly(() => rmSync(join(this.dir, path), { recursive: true, force: true }));
  }
}

function allProjects(): string {
  return join(userFolder("cache"), "projects");
}

function forgetUnused(): void {
  for (const name of quietly(() => readdirSync(allProjects())) ?? []) {
    const dir = join(allProjects(), name);
    if (Date.now() - statSync(dir).mtimeMs > UNUSED_AFTER_MS) rmSync(dir, { recursive: true, force: true });
  }
}

function copyWhole(from: string, to: string): void {
  const draft = `${to}.${process.pid}.part`;
  copyFileSync(from, draft, constants.COPYFILE_FICLONE);
  renameSync(draft, to);
}
