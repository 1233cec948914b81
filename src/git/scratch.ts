import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * A folder private to one server process. Git runs from a Git folder in here, over the shared objects,
 * so no ref or lock file of a shared repository ever matters.
 */
export class Scratch {
  /** Has no refs and no objects. */
  readonly gitDir: string;

  constructor(readonly dir: string) {
    mkdirSync(dir, { recursive: true });
    this.gitDir = this.makeGitDir(null);
  }

  makeFolder(purpose: string): string {
    return mkdtempSync(join(this.dir, `${purpose}-`));
  }

  /** A Git folder whose only ref is `HEAD`. */
  makeGitDir(head: string | null): string {
    const dir = this.makeFolder("git");
    mkdirSync(join(dir, "refs"));
    writeFileSync(join(dir, "HEAD"), `${head ?? "ref: refs/heads/main"}\n`);
    return dir;
  }
}
