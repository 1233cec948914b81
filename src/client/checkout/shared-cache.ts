import { hash } from "node:crypto";
import {
  constants,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import { basename, join } from "node:path";
import type { Starter } from "../../model/update.ts";
import { quietly } from "../../system/files.ts";
import { userFolder } from "../user-folders.ts";

const UNUSED_AFTER_MS = 14 * 24 * 3600 * 1000;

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

  /** Takes the place of the one before. Copies, not links: a checkout's files are its agent's to spoil. */
  keepStarter({ seq, tree }: Starter, files: string[]): void {
    // Checkouts that start together all get the same one.
    if (this.list("").includes(`${seq}-${tree}`)) return;
    quietly(() => {
      forgetUnused();
      mkdirSync(this.dir, { recursive: true, mode: 0o700 });
      for (const name of this.list("")) if (name !== "texts") this.remove(name);
      const draft = mkdtempSync(join(this.dir, "draft-"));
      for (const file of files) copyFileSync(file, join(draft, basename(file)), constants.COPYFILE_FICLONE);
      renameSync(draft, join(this.dir, `${seq}-${tree}`));
    });
  }

  textIds(): string[] {
    return this.list("texts");
  }

  copyText(id: string, to: string): boolean {
    return quietly(() => copyWhole(join(this.dir, "texts", basename(id)), to)) ?? false;
  }

  keepText(id: string, file: string): void {
    quietly(() => {
      mkdirSync(join(this.dir, "texts"), { recursive: true, mode: 0o700 });
      copyWhole(file, join(this.dir, "texts", basename(id)));
    });
  }

  keepOnlyTexts(ids: ReadonlySet<string>): void {
    for (const id of this.textIds()) if (!ids.has(id)) this.remove(join("texts", id));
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

function copyWhole(from: string, to: string): true {
  const draft = `${to}.${process.pid}.part`;
  copyFileSync(from, draft, constants.COPYFILE_FICLONE);
  renameSync(draft, to);
  return true;
}
