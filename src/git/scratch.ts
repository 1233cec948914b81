import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Git looks for no delta for an object that it is given under this path, which no project's file can have. */
export const NO_DELTA = ".git/no-delta";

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
    mkdirSync(join(this.gitDir, "info"));
    // In a list of objects, Git takes the line's end for part of the path.
    writeFileSync(join(this.gitDir, "info", "attributes"), `${NO_DELTA}* -delta\n`);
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
